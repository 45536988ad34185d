import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { ItemView } from '@/lib/views/item-view';
import { ItemDuration, ItemProgress } from '../parts/item-parts';
import { Cell, ColumnHeader, RowList } from '../parts/row-list';

const COLUMNS = clsx(
  'grid-cols-[minmax(0,1fr)_2.5rem_3rem]',
  '@xl:grid-cols-[minmax(0,3fr)_5rem_4rem_minmax(0,2fr)]',
  '@5xl:grid-cols-[minmax(0,5fr)_minmax(0,2fr)_7rem_4rem_minmax(0,5fr)]',
);
const TEMPLATE_COLUMN = '@max-5xl:hidden';
const DETAILS_COLUMN = '@max-xl:sr-only';

export function TreeView(): ReactNode {
  return (
    <RowList
      label="Steps"
      columns={COLUMNS}
      header={
        <>
          <ColumnHeader className={TEMPLATE_COLUMN}>Template</ColumnHeader>
          <ColumnHeader>
            <span className="@max-xl:sr-only">Progress</span>
          </ColumnHeader>
          <ColumnHeader className="text-right">Time</ColumnHeader>
          <ColumnHeader className={DETAILS_COLUMN}>Details</ColumnHeader>
        </>
      }
      cells={cellsOf}
    />
  );
}

function cellsOf(view: ItemView): ReactNode {
  const { caption } = view;
  return (
    <>
      <Cell className={clsx('truncate font-mono text-code text-muted', TEMPLATE_COLUMN)}>{view.templateName}</Cell>
      <Cell>
        <ItemProgress view={view} />
      </Cell>
      <Cell className="text-right">
        <ItemDuration view={view} />
      </Cell>
      <Cell className={clsx('truncate', DETAILS_COLUMN, view.hasFailure ? 'text-failed' : 'text-muted')}>
        <span title={caption}>{caption}</span>
      </Cell>
    </>
  );
}
