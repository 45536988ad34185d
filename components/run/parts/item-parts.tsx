// The pieces that a card, a row and the panel all show of an item.
import clsx from 'clsx';
import { ChevronRight, DatabaseZap, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration, formatElapsed, plural } from '@/lib/format/quantities';
import { isStep } from '@/lib/model/node';
import { hasEnded, wasPassedOver } from '@/lib/model/phases';
import { bodyOf } from '@/lib/views/attempts';
import { captionOf } from '@/lib/views/caption';
import { usualMs } from '@/lib/views/estimates';
import { failuresAt } from '@/lib/views/failures';
import type { Item } from '@/lib/views/item';
import type { Outline } from '@/lib/views/outline';
import { formatFraction, progressOf } from '@/lib/views/progress';
import { useClock } from '../../live/use-now';
import { ProgressBar } from '../../ui/progress-bar';
import { useOutline } from '../store/outline-context';

/** An estimate never looks finished. */
const FULLEST_ESTIMATE = 0.95;
const MARK_WORDS = { rerun: 'Runs again', follow: 'Follows' };

/** It failed, or something inside it did. */
export function isInTrouble(outline: Outline, { node }: Item): boolean {
  return node !== undefined && failuresAt(outline.run.nodes, node).length > 0;
}

export function useCaption(item: Item, { brief }: { brief: boolean }): string {
  const { outline, estimates, locks } = useOutline();
  return useClock((nowMs) => captionOf(outline, item, { nowMs, estimates, locks, brief }));
}

/** What the step reports; failing that, hatched, how far it would be if it took as long as usual. */
export function ItemProgress({ item, className }: { item: Item; className?: string }): ReactNode {
  const { outline, estimates } = useOutline();
  const { nodes, metadata } = outline.run;
  const { status } = outline.status(item);
  const { fraction, count } = progressOf(nodes, item.node);
  const body = item.node && bodyOf(nodes, item.node);
  const isSilent = body && isStep(body) && status === 'running' && !count;
  const usual = isSilent ? usualMs(estimates, metadata.name, item.name) : undefined;
  const guess = useClock((nowMs) => (usual && body ? Math.min(FULLEST_ESTIMATE, (nowMs - body.startedMs) / usual) : 0));
  return (
    <ProgressBar
      label={`Progress of ${item.label}`}
      done={usual ? guess : fraction}
      total={1}
      estimated={Boolean(usual)}
      valueText={count && formatFraction(count)}
      status={status === 'skipped' ? 'succeeded' : status}
      className={className}
    />
  );
}

export function ItemDuration({ item: { node }, className }: { item: Item; className?: string }): ReactNode {
  const text = useClock((nowMs) => {
    if (!node || node.reopened || wasPassedOver(node.phase)) return '';
    return hasEnded(node.phase)
      ? formatDuration((node.finishedMs ?? node.startedMs) - node.startedMs)
      : formatElapsed(nowMs - node.startedMs);
  });
  return <span className={clsx('shrink-0 text-xs whitespace-nowrap text-muted tabular-nums', className)}>{text}</span>;
}

export function RetryMark({ item, className }: { item: Item; className?: string }): ReactNode {
  const mark = useOutline().marks?.get(item.id);
  const look = mark === 'rerun' ? 'bg-accent text-surface' : 'bg-surface text-accent';
  return (
    mark && (
      <span className={clsx('shrink-0 rounded-sm border border-accent px-1 text-xs font-medium', look, className)}>
        {MARK_WORDS[mark]}
      </span>
    )
  );
}

export function ItemBadges({ item }: { item: Item }): ReactNode {
  const attempts = item.attempts ?? 0;
  return (
    <>
      {attempts > 1 && (
        <span title={plural(attempts, 'attempt')} className="flex shrink-0 items-center gap-0.5 text-xs text-muted">
          <RotateCw aria-hidden className="size-3" />
          {attempts}
          <span className="sr-only">attempts</span>
        </span>
      )}
      {item.node?.memo?.hit && (
        <span className="flex shrink-0 items-center gap-0.5 text-xs text-muted">
          <DatabaseZap aria-hidden className="size-3" />
          cached
        </span>
      )}
    </>
  );
}

export function FoldButton(props: { item: Item; open: boolean; tabIndex?: number; className?: string }): ReactNode {
  const { item, open, tabIndex, className } = props;
  const { setOpen } = useOutline();
  return (
    <button
      type="button"
      tabIndex={tabIndex}
      aria-expanded={open}
      aria-label={`${open ? 'Fold' : 'Unfold'} ${item.label}`}
      onClick={(event) => {
        event.stopPropagation();
        setOpen(item, !open);
      }}
      className={clsx(
        'relative grid size-6 shrink-0 place-items-center rounded-sm text-muted hover:bg-border/60 hover:text-text',
        className,
      )}
    >
      <ChevronRight aria-hidden className={clsx('size-3.5 transition-transform', open && 'rotate-90')} />
    </button>
  );
}
