import clsx from 'clsx';
import { type LucideIcon, Pencil, RefreshCw, RotateCcw, SkipForward } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { ancestorsOf, type Item } from '@/lib/views/item';
import { clipMiddle } from '@/lib/views/names';
import { nodeStatus } from '@/lib/views/status';
import {
  describeIntervention,
  interventionsOn,
  STEP_ACTION_LABELS,
  type StepAction,
  stepActionsOf,
} from '@/lib/views/step-actions';
import { RelativeTime } from '../../live/time';
import { useSettings } from '../../shell/settings';
import { Button } from '../../ui/button';
import { StatusGlyph } from '../../ui/status';
import { useOutline, useRunPage } from '../store/run-store';

/** In characters. */
const MAX_CRUMB_LENGTH = 24;
const ICONS: Record<StepAction, LucideIcon> = { edit: Pencil, skip: SkipForward, restart: RefreshCw };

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
  const around = ancestorsOf(item).filter((each) => (each.parent || each.hook) && each.node?.role !== 'attempt');
  const node = rights.update && !summary.historical ? item.node : undefined;
  const from = hasEnded(run.status.phase) ? node : undefined;
  const actions = useSettings().mode !== 'attach' && node ? stepActionsOf(run, node) : [];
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
      </div>
      {(from || actions.length > 0) && (
        <div className="flex flex-wrap gap-1.5 pl-6">
          {from && (
            <Button
              size="sm"
              icon={RotateCcw}
              disabledReason={unavailable}
              onClick={() => setPendingAction({ action: 'retry', from })}
            >
              Retry from here
            </Button>
          )}
          {actions.map((stepAction) => (
            <Button
              key={stepAction}
              size="sm"
              icon={ICONS[stepAction]}
              disabledReason={unavailable}
              onClick={() => setPendingAction({ action: 'retry', from: item.node, stepAction })}
            >
              {STEP_ACTION_LABELS[stepAction]}
            </Button>
          ))}
        </div>
      )}
      {interventionsOn([item.node, ...tries]).map((intervention) => (
        <p
          key={`${intervention.action} ${intervention.atMs}`}
          title={describeIntervention(intervention).detail}
          className="pl-6 text-xs"
        >
          {describeIntervention(intervention).text} <RelativeTime ms={intervention.atMs} />
        </p>
      ))}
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
