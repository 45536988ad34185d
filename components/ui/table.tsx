'use client';
import clsx from 'clsx';
import { ArrowDown, ArrowUp, ChevronsUpDown } from 'lucide-react';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { useNavigate } from './navigation';
import { Skeleton } from './states';

export interface ColumnSort {
  /** Unset while the table is not sorted by this column. */
  readonly direction?: 'ascending' | 'descending';
  readonly onToggle: () => void;
}

export interface Column<Item> {
  readonly title: string;
  /** Its width, and the screens that leave it out. */
  readonly className?: string;
  /** In place of the title. */
  readonly head?: ReactNode;
  readonly sort?: ColumnSort;
  readonly cell: (item: Item) => ReactNode;
}

const CELL = 'truncate border-b px-2 first:pl-4 last:pr-4';
const SKELETON_ROWS = 8;

interface TableProps<Item> extends Omit<ComponentProps<'table'>, 'children'> {
  label: string;
  columns: readonly Column<Item>[];
  /** Unset while loading. */
  items: readonly Item[] | undefined;
  keyOf: (item: Item) => string;
  /** Where a click on the row leads. One of its cells must hold the same link, for the keyboard. */
  pathOf?: (item: Item) => string | undefined;
  isDimmed?: (item: Item) => boolean;
}

export function Table<Item>(props: TableProps<Item>): ReactNode {
  const { label, columns, items, keyOf, pathOf, isDimmed, ...rest } = props;
  const navigate = useNavigate();
  const open = (event: MouseEvent, item: Item): void => {
    const onControl = event.target instanceof Element && event.target.closest('a, button, label');
    const path = pathOf?.(item);
    if (path && !onControl && !getSelection()?.toString()) navigate(path);
  };
  const row = (item: Item | undefined): ReactNode =>
    columns.map(({ title, className, cell }) => (
      <td key={title} className={clsx(CELL, 'h-8 border-border/70 max-md:h-12', className)}>
        {item ? cell(item) : <Skeleton className="inline-block h-3 w-2/3 align-middle" />}
      </td>
    ));
  return (
    <table
      aria-label={label}
      aria-busy={!items}
      className="w-full table-fixed border-separate border-spacing-0"
      {...rest}
    >
      <thead className="sticky top-0 z-10 bg-surface text-left text-xs text-muted">
        <tr>
          {columns.map(({ title, className, head = title, sort }) => (
            <th
              key={title}
              scope="col"
              aria-sort={sort?.direction}
              className={clsx(CELL, 'h-8 font-medium', className)}
            >
              {sort ? <SortButton {...sort}>{head}</SortButton> : head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items?.map((item) => (
          <tr
            key={keyOf(item)}
            onClick={(event) => open(event, item)}
            className={clsx(
              'scroll-mt-8 has-checked:bg-accent/6 has-[a:focus-visible]:bg-hover',
              pathOf?.(item) && 'cursor-pointer hover:bg-hover',
              isDimmed?.(item) && 'opacity-55',
            )}
          >
            {row(item)}
          </tr>
        )) ?? Array.from({ length: SKELETON_ROWS }, (_, index) => <tr key={index}>{row(undefined)}</tr>)}
      </tbody>
    </table>
  );
}

function SortButton({ direction, onToggle, children }: ColumnSort & { children: ReactNode }): ReactNode {
  const Icon = direction ? { ascending: ArrowUp, descending: ArrowDown }[direction] : ChevronsUpDown;
  return (
    <button
      type="button"
      onClick={onToggle}
      className={clsx(
        'inline-flex h-7 items-center gap-1 rounded-sm -outline-offset-2 hover:text-text',
        direction && 'text-text',
      )}
    >
      {children}
      <Icon aria-hidden className={clsx('size-3 shrink-0', !direction && 'opacity-50')} />
    </button>
  );
}
