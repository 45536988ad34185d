import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { formatCount } from '@/lib/format/quantities';
import { cellsOf } from '@/lib/views/graph/cells';
import { CELL_PITCH } from '@/lib/views/graph/layout';
import type { Item } from '@/lib/views/item';
import type { Status } from '@/lib/views/status';
import { useOutline } from '../store/run-store';

/** Filled, hollow, hatched or crossed, so that cells also read in greyscale. */
const LOOKS: Record<Status, string> = {
  'not-started': 'border border-dashed border-border-strong',
  waiting: 'hatched text-waiting/60',
  running: 'border-2 border-running',
  suspended: 'hatched text-suspended/60',
  succeeded: 'bg-succeeded/45',
  failed: "bg-failed text-surface before:content-['×']",
  error: "bg-error text-surface before:content-['!']",
  skipped: 'bg-border',
  stopped: 'border border-muted',
};
const CELL = 'grid size-3.25 place-content-center rounded-[3px] text-xs leading-none font-bold';

/** For the pointer only: hundreds of tab stops would help nobody, and the tree lists the same items. */
export function CellGrid({ whole, caption }: { whole: Item; caption: string }): ReactNode {
  const { outline, select, selected, matching } = useOutline();
  const { items, blanks, hidden } = cellsOf(outline, outline.current(whole));
  return (
    <div className="pointer-events-auto px-2.75 pt-0.75">
      <div
        aria-hidden
        onClick={({ target }) => target instanceof HTMLElement && target.dataset.item && select(target.dataset.item)}
        className="grid place-items-center"
        style={{ gridTemplateColumns: `repeat(auto-fill, ${CELL_PITCH}px)`, gridAutoRows: CELL_PITCH }}
      >
        {items.map((item) => (
          <Cell
            key={item.id}
            id={item.id}
            name={item.label}
            {...outline.status(item)}
            selected={selected?.id === item.id}
            faded={matching !== undefined && !matching.has(item.id)}
          />
        ))}
        <Blanks count={blanks} />
      </div>
      <p className="mt-2 flex justify-between gap-2 text-xs text-muted tabular-nums">
        <span className="truncate">{caption}</span>
        {hidden > 0 && <span className="shrink-0">+{formatCount(hidden)} in the tree</span>}
      </p>
    </div>
  );
}

interface CellProps {
  id: string;
  name: string;
  status: Status;
  label: string;
  selected: boolean;
  faded: boolean;
}

const Cell = memo(function Cell({ id, name, status, label, selected, faded }: CellProps): ReactNode {
  return (
    <span
      data-item={id}
      title={`${name}: ${label}`}
      className={clsx(
        CELL,
        LOOKS[status],
        'cursor-pointer outline-accent hover:outline-1',
        selected && 'outline-2 outline-offset-1',
        faded && 'opacity-25',
      )}
    />
  );
});

const Blanks = memo(function Blanks({ count }: { count: number }): ReactNode {
  return Array.from({ length: count }, (_, index) => <span key={index} className={clsx(CELL, LOOKS['not-started'])} />);
});
