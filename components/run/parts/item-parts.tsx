// The pieces that a card, a row and the panel all show of an item.
import clsx from 'clsx';
import { ChevronRight, DatabaseZap, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '@/lib/format/quantities';
import type { ItemView } from '@/lib/views/item-view';
import { ProgressBar } from '../../ui/progress-bar';

const MARK_WORDS = { rerun: 'Runs again', follow: 'Follows' };

interface PartProps {
  view: ItemView;
  className?: string;
}

export function ItemProgress({ view, className }: PartProps): ReactNode {
  return (
    <ProgressBar
      label={`Progress of ${view.label}`}
      done={view.fraction}
      total={1}
      estimated={view.isEstimate}
      valueText={view.fractionText}
      status={view.status === 'skipped' ? 'succeeded' : view.status}
      className={className}
    />
  );
}

export function ItemDuration({ view }: PartProps): ReactNode {
  return <span className="shrink-0 text-xs whitespace-nowrap text-muted tabular-nums">{view.duration}</span>;
}

export function RetryMark({ view: { mark }, className }: PartProps): ReactNode {
  const look = mark === 'rerun' ? 'bg-accent text-surface' : 'bg-surface text-accent';
  return (
    mark && (
      <span className={clsx('shrink-0 rounded-sm border border-accent px-1 text-xs font-medium', look, className)}>
        {MARK_WORDS[mark]}
      </span>
    )
  );
}

export function ItemBadges({ view: { attempts = 0, isCached } }: PartProps): ReactNode {
  return (
    <>
      {attempts > 1 && (
        <span title={plural(attempts, 'attempt')} className="flex shrink-0 items-center gap-0.5 text-xs text-muted">
          <RotateCw aria-hidden className="size-3" />
          {attempts}
          <span className="sr-only">attempts</span>
        </span>
      )}
      {isCached && (
        <span className="flex shrink-0 items-center gap-0.5 text-xs text-muted">
          <DatabaseZap aria-hidden className="size-3" />
          cached
        </span>
      )}
    </>
  );
}

export function FoldButton(
  props: PartProps & { open: boolean; onFold: (id: string, open: boolean) => void; tabIndex?: number },
): ReactNode {
  const { view, open, onFold, tabIndex, className } = props;
  return (
    <button
      type="button"
      tabIndex={tabIndex}
      aria-expanded={open}
      aria-label={`${open ? 'Fold' : 'Unfold'} ${view.label}`}
      onClick={(event) => {
        event.stopPropagation();
        onFold(view.id, !open);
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
