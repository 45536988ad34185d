'use client';
import { type LucideIcon, Plus, SearchX, X } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useRef, useState } from 'react';
import type { CatalogRow } from '@/lib/catalog/entries';
import { keyText } from '@/lib/model/objects';
import { searchWords } from '@/lib/model/run-filter';
import { RelativeTime } from '../live/time';
import type { LiveValue } from '../live/use-topic';
import { useReadOnlyReason } from '../shell/rights';
import { Button, ButtonLink } from '../ui/button';
import { SearchInput } from '../ui/inputs';
import { setSearchParams } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { RowLink, useRowKeys } from '../ui/row-link';
import { EmptyState, ErrorState } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { useShortcuts } from '../ui/use-shortcuts';
import { OutcomeStrip } from './outcome-strip';

interface CatalogScreenProps<Row> {
  title: string;
  /** In the singular, as it stands in a sentence. */
  noun: 'template' | 'schedule';
  icon: LucideIcon;
  /** What such a thing is good for, for a list that is empty. */
  emptyText: string;
  rows: LiveValue<Readonly<Record<string, Row>>>;
  /** They stand between the name and the latest runs. */
  columns: readonly Column<Row>[];
  pathOf: (row: Row) => string;
}

export function CatalogScreen<Row extends CatalogRow>(props: CatalogScreenProps<Row>): ReactNode {
  const { title, noun, icon, emptyText, rows, pathOf } = props;
  const params = useSearchParams();
  const [search, setSearch] = useState(params.get('q') ?? '');
  const namespace = params.get('namespace');
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ '/': () => input.current?.focus() });
  useRowKeys();
  const readOnly = useReadOnlyReason();

  const all = rows.value && Object.values(rows.value);
  const found = all
    ?.filter((row) => (namespace ?? row.namespace) === row.namespace && matches(row, search))
    .sort((a, b) => a.name.localeCompare(b.name));
  const searchFor = (text: string): void => {
    setSearch(text);
    setSearchParams({ q: text });
  };
  const showAll = (): void => {
    searchFor('');
    setSearchParams({ namespace: undefined });
  };
  const create = (
    <ButtonLink href={`/submit?new=${noun}`} variant="primary" icon={Plus} disabledReason={readOnly}>
      New {noun}
    </ButtonLink>
  );

  return (
    <div className="flex min-h-0 flex-1 flex-col bg-surface">
      <PageHeader title={title} actions={create} />
      {rows.fault ? (
        <ErrorState title={`The ${noun}s could not be listed`} error={rows.fault} className="m-4" />
      ) : all?.length === 0 ? (
        <EmptyState
          icon={icon}
          title={`No ${noun}s yet`}
          help={`${noun}s`}
          actions={
            <ButtonLink href={`/submit?new=${noun}`} disabledReason={readOnly}>
              Write the first
            </ButtonLink>
          }
        >
          {emptyText}
        </EmptyState>
      ) : (
        <>
          <search className="flex items-center gap-2 border-b px-4 py-2">
            <SearchInput
              ref={input}
              aria-label={`Search ${noun}s`}
              placeholder="Search by name, namespace or description"
              className="flex-1"
              value={search}
              onChange={(event) => searchFor(event.target.value)}
            />
            {namespace !== null && (
              <Button icon={X} tooltip="Show every namespace" onClick={() => setSearchParams({ namespace: undefined })}>
                {namespace ? `Namespace: ${namespace}` : 'Cluster-wide'}
              </Button>
            )}
          </search>
          <div className="flex-1 overflow-y-auto">
            <Table label={title} columns={columnsOf(props)} items={found} keyOf={keyText} pathOf={pathOf} />
            {found?.length === 0 && (
              <EmptyState
                icon={SearchX}
                title={search ? `No ${noun}s match “${search}”` : `There are no ${noun}s here`}
                actions={<Button onClick={showAll}>Show all</Button>}
              />
            )}
          </div>
        </>
      )}
    </div>
  );
}

function matches({ namespace, name, title, description }: CatalogRow, search: string): boolean {
  const text = [namespace || 'cluster', name, title, description].join(' ').toLowerCase();
  return searchWords(search).every((word) => text.includes(word));
}

function columnsOf<Row extends CatalogRow>({ columns, pathOf }: CatalogScreenProps<Row>): Column<Row>[] {
  return [
    { title: 'Name', className: 'md:w-[28%]', cell: (row) => <RowLink href={pathOf(row)} text={row.name} /> },
    { title: 'Namespace', className: 'w-32 text-muted max-md:hidden', cell: (row) => row.namespace || 'cluster-wide' },
    ...columns,
    { title: 'Latest runs', className: 'w-36 md:w-44', cell: (row) => <OutcomeStrip outcomes={row.outcomes} /> },
    {
      title: 'Last run',
      className: 'w-24 text-right text-muted max-md:hidden',
      cell: ({ outcomes: [last] }) => (last ? <RelativeTime ms={last.createdMs} /> : 'never'),
    },
  ];
}
