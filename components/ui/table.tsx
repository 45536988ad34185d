'use client';
import clsx from 'clsx';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { useNavigate } from './navigation';
import { Skeleton } from './states';

export interface Column<Item> {
  readonly title: string;
  /** Its width, and the screens that leave it out. */
  readonly className?: string;
  /** In place of the title. */
  readonly head?: ReactNode;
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
}

export function Table<Item>(props: TableProps<Item>): ReactNode {
  const { label, columns, items, keyOf, pathOf, ...rest } = props;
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
          {columns.map(({ title, className, head }) => (
            <th key={title} scope="col" className={clsx(CELL, 'h-8 font-medium', className)}>
              {head ?? title}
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
            )}
          >
            {row(item)}
          </tr>
        )) ?? Array.from({ length: SKELETON_ROWS }, (_, index) => <tr key={index}>{row(undefined)}</tr>)}
      </tbody>
    </table>
  );
}
