// oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- virtualised rows cannot be table rows, and the grid around them holds the focus and takes the keys

import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { SearchX } from 'lucide-react';
import { memo, type ReactNode, useEffect, useEffectEvent, useId, useMemo, useRef } from 'react';
import { shallow } from 'zustand/shallow';
import type { Item } from '@/lib/views/item';
import type { ItemView } from '@/lib/views/item-view';
import { type Row, rowsOf } from '@/lib/views/rows';
import { Badge } from '../../ui/badge';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { EmptyState } from '../../ui/states';
import { StatusGlyph } from '../../ui/status';
import { useItemView, useOutline, useOutlineActions } from '../store/run-store';
import { FoldButton, ItemBadges, RetryMark } from './item-parts';
import { useArrows } from './use-arrows';

const ROW_HEIGHT = 32;
const INDENT = 16;
/** Deeper rows are indented no further, so that their names stay in sight. */
const MAX_INDENT = 10;

interface RowListProps {
  label: string;
  /** The grid's columns, the first being the step's name. */
  columns: string;
  /** `ColumnHeader`s and `Cell`s for the columns after the first. */
  header: ReactNode;
  /** While this stays the same function, a row re-renders only when its own view changes. */
  cells: (view: ItemView, item: Item) => ReactNode;
}

/** The outline as a virtualised tree grid. */
export function RowList({ label, columns, header, cells }: RowListProps): ReactNode {
  const { outline, folds, matching, selected } = useOutline();
  const rows = useMemo(() => rowsOf(outline, folds, matching), [outline, folds, matching]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 6,
  });
  const selectedIndex = rows.findIndex(({ item }) => item.id === selected?.id);
  const showSelected = useEffectEvent(() => selectedIndex >= 0 && virtualizer.scrollToIndex(selectedIndex));
  useEffect(() => void showSelected(), [selected?.id]);
  useArrowKeys(rows, selectedIndex);
  const selectedRowId = useId();
  const visible = virtualizer.getVirtualItems();

  if (rows.length === 0) return <EmptyState icon={SearchX} title="No step matches the filter" />;
  return (
    <div
      ref={scroller}
      role="treegrid"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={visible.some(({ index }) => index === selectedIndex) ? selectedRowId : undefined}
      tabIndex={0}
      className="@container min-h-0 flex-1 overflow-x-hidden overflow-y-auto bg-surface -outline-offset-2"
    >
      <div
        role="row"
        className={clsx('sticky top-0 z-10 grid h-8 items-center gap-x-4 border-b bg-surface px-4', columns)}
      >
        <ColumnHeader>Step</ColumnHeader>
        {header}
      </div>
      <div role="rowgroup" className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {visible.map(({ index }) => {
          const row = rows[index];
          const id = index === selectedIndex ? selectedRowId : undefined;
          return row && <RowLine key={row.item.id} {...row} id={id} index={index} columns={columns} cells={cells} />;
        })}
      </div>
    </div>
  );
}

function useArrowKeys(rows: readonly Row[], index: number): void {
  const { select, setOpen } = useOutline();
  const row = rows[index];
  useArrows((direction) => {
    if (!row) select(rows[0]?.item.id);
    else if (direction === 'up' || direction === 'down')
      select((rows[index + (direction === 'up' ? -1 : 1)] ?? row).item.id);
    else if (row.open === (direction === 'left')) setOpen(row.item.id, !row.open);
    else if (direction === 'left' && row.item.parent) select(row.item.parent.id);
  });
}

type RowLineProps = Row & Pick<RowListProps, 'columns' | 'cells'> & { id?: string; index: number };

// Each state of the run makes new items, and a row follows its own through the store.
const RowLine = memo(RowContent, (a, b) => shallow({ ...a, item: a.item.id }, { ...b, item: b.item.id }));

function RowContent(props: RowLineProps): ReactNode {
  const { item, depth, open, label } = props;
  const { select, setOpen } = useOutlineActions();
  const view = useItemView(item);
  const { status, isSelected } = view;
  const tint = view.hasFailure && !open && !view.isAttempt ? 'bg-failed/5 hover:bg-failed/8' : 'hover:bg-hover';
  return (
    <div
      id={props.id}
      role="row"
      aria-rowindex={props.index + 2}
      aria-level={depth + 1}
      aria-expanded={open}
      aria-selected={isSelected}
      data-status={status}
      onClick={() => select(item.id)}
      style={{ top: props.index * ROW_HEIGHT }}
      className={clsx(
        'absolute inset-x-0 grid h-8 cursor-pointer items-center gap-x-4 border-b border-border/50 px-4',
        isSelected ? 'bg-accent/8 shadow-[inset_2px_0_var(--color-accent)]' : tint,
        view.isFaded && 'opacity-45',
        props.columns,
      )}
    >
      <div
        role="rowheader"
        className="-ml-2 flex min-w-0 items-center gap-2"
        style={{ paddingLeft: Math.min(depth, MAX_INDENT) * INDENT }}
      >
        <span className="-mr-1.5 w-6 shrink-0">
          {open !== undefined && <FoldButton view={view} onFold={setOpen} open={open} tabIndex={-1} />}
        </span>
        <StatusGlyph status={status} />
        <MiddleTruncate
          text={label}
          className={clsx(view.kind !== 'step' && 'font-medium', status === 'not-started' && 'text-muted')}
        />
        {view.hook && <Badge className="shrink-0">{view.hook === 'exit' ? 'exit handler' : 'hook'}</Badge>}
        <ItemBadges view={view} />
        <RetryMark view={view} />
      </div>
      {props.cells(view, item)}
    </div>
  );
}

export function ColumnHeader({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <div role="columnheader" className={clsx('min-w-0 text-xs font-medium text-muted', className)}>
      {children}
    </div>
  );
}

export function Cell({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <div role="gridcell" className={clsx('min-w-0', className)}>
      {children}
    </div>
  );
}
