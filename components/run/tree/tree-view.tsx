import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Item } from '@/lib/views/item';
import { ItemDuration, ItemProgress, isInTrouble, useCaption } from '../parts/item-parts';
import { Cell, ColumnHeader, RowList } from '../parts/row-list';
import { useOutline } from '../store/outline-context';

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
      cells={({ item }) => <Cells item={item} />}
    />
  );
}

function Cells({ item }: { item: Item }): ReactNode {
  const { outline } = useOutline();
  const caption = useCaption(item, { brief: false });
  return (
    <>
      <Cell className={clsx('truncate font-mono text-code text-muted', TEMPLATE_COLUMN)}>{item.templateName}</Cell>
      <Cell>
        <ItemProgress item={item} />
      </Cell>
      <Cell className="text-right">
        <ItemDuration item={item} />
      </Cell>
      <Cell className={clsx('truncate', DETAILS_COLUMN, isInTrouble(outline, item) ? 'text-failed' : 'text-muted')}>
        <span title={caption}>{caption}</span>
      </Cell>
    </>
  );
}
