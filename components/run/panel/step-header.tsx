import clsx from 'clsx';
import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { ancestorsOf, type Item } from '@/lib/views/item';
import { clipMiddle } from '@/lib/views/names';
import { nodeStatus } from '@/lib/views/status';
import { Button } from '../../ui/button';
import { StatusGlyph } from '../../ui/status';
import { useOutline, useRunPage } from '../store/run-store';

/** In characters. */
const MAX_CRUMB_LENGTH = 24;

interface StepHeaderProps {
  item: Item;
  status: string;
  tries: readonly RunNode[];
  shown?: RunNode;
}

/** Where the step stands in the run, its attempts, and the way to run it again. */
export function StepHeader({ item, status, tries, shown }: StepHeaderProps): ReactNode {
  const { run, summary, rights, unavailable, setPendingAction, update } = useRunPage();
  const { select } = useOutline();
  const around = ancestorsOf(item).filter(({ parent, hook, node }) => (parent || hook) && node?.role !== 'attempt');
  const from = hasEnded(run.status.phase) && rights.update && !summary.historical ? item.node : undefined;
  return (
    <div className="shrink-0 space-y-2 px-4 pb-1">
      <div className="flex min-h-6 items-center gap-2 pl-6 text-xs text-muted">
        <p className="min-w-0 flex-1">
          {status}
          {around.toReversed().map(({ id, label }, index) => (
            <span key={id}>
              {index === 0 ? ' · part of ' : ' › '}
              <button
                type="button"
                title={label}
                className="hover:text-text hover:underline"
                onClick={() => select(id)}
              >
                {clipMiddle(label, MAX_CRUMB_LENGTH)}
              </button>
            </span>
          ))}
        </p>
        {from && (
          <Button
            size="sm"
            icon={RotateCcw}
            disabledReason={unavailable}
            onClick={() => setPendingAction({ action: 'retry', from })}
            className="text-text"
          >
            Retry from here
          </Button>
        )}
      </div>
      {tries.length > (item.node ? 1 : 0) && (
        <fieldset aria-label="Attempts" className="flex max-h-20 min-w-0 flex-wrap gap-1 overflow-y-auto p-0.5">
          {tries.map((each, index) => (
            <button
              key={`${each.id} ${each.epoch}`}
              type="button"
              aria-pressed={each === shown}
              onClick={() => update({ nodeId: each.id, epoch: each.epoch, line: undefined })}
              className={clsx(
                'flex h-6 items-center gap-1 rounded-md border pr-2 pl-1.5 text-xs font-medium',
                each === shown ? 'border-border-strong bg-sunken' : 'text-muted hover:text-text',
              )}
            >
              <StatusGlyph status={nodeStatus(each).status} className="size-3.5" />
              Attempt {index + 1}
            </button>
          ))}
        </fieldset>
      )}
    </div>
  );
}
