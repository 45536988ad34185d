'use client';
import { ArrowUp, Plus, RefreshCw, SearchX } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { runPath } from '@/lib/format/paths';
import type { RunOrder } from '@/lib/model/run-query';
import { withTerm } from '@/lib/query/terms';
import { ExternalLinks } from '../shell/external-links';
import { useReadOnlyReason } from '../shell/rights';
import { useSettings } from '../shell/settings';
import { Button, ButtonLink } from '../ui/button';
import { setSearchParams } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { useRowKeys } from '../ui/row-link';
import { EmptyState, ErrorState } from '../ui/states';
import { type ColumnSort, Table } from '../ui/table';
import { BulkBar } from './bulk-bar';
import { FilterBar } from './filter-bar';
import { Pager } from './pager';
import { runColumns } from './run-columns';
import { SavedViews } from './saved-views';
import { type RowSelection, selectionOf, useChosen } from './selection';
import { totalOf, useRunCounts } from './use-run-counts';
import { PAGE_SIZE, type RunList, useRunList } from './use-run-list';
import { type RunsQuery, useRunsQuery } from './use-runs-query';
import { Welcome } from './welcome';

export function RunsScreen(): ReactNode {
  const query = useRunsQuery();
  const { filter, cursor, text, setText, scope } = query;
  const chosen = useChosen(scope);
  const [inUse, setInUse] = useState(false);
  const list = useRunList(query, inUse || chosen[0] !== undefined);
  const { runs } = list;
  const counts = useRunCounts(filter, withTerm(withTerm(query.debounced, 'phase'), 'sort'));
  const selection = selectionOf(list.loading ? [] : (runs ?? []).filter((run) => !list.departureOf(run)), chosen);
  const total = totalOf(counts, filter);
  const isFirstVisit = runs?.length === 0 && !list.loading && !cursor && text === '' && query.debounced === '';
  const readOnly = useReadOnlyReason();
  useRowKeys();

  return (
    <div className="flex min-h-0 flex-1 flex-col bg-surface">
      <PageHeader
        title="Runs"
        actions={
          <>
            <ExternalLinks scope="workflow-list" />
            <ButtonLink href="/submit" variant="primary" icon={Plus} disabledReason={readOnly}>
              New run
            </ButtonLink>
          </>
        }
      >
        <SavedViews query={text} onChoose={setText} />
      </PageHeader>
      <FilterBar query={query} counts={counts} />
      {isFirstVisit ? (
        <Welcome />
      ) : (
        <>
          <Results query={query} list={list} selection={selection} onInUse={setInUse} />
          <Pager
            total={list.loading ? undefined : total}
            cursor={cursor}
            next={list.next}
            onPageChange={(page) => {
              setInUse(false);
              setSearchParams({ page });
            }}
          />
        </>
      )}
      <BulkBar selection={selection} query={query} total={total ?? 0} />
    </div>
  );
}

interface ResultsProps {
  query: RunsQuery;
  list: RunList;
  selection: RowSelection;
  /** Called with whether the user points at the rows or has scrolled them. */
  onInUse: (inUse: boolean) => void;
}

function Results({ query, list, selection, onInUse }: ResultsProps): ReactNode {
  const { runs, newCount, fault, departureOf } = list;
  const sortOf = (by: RunOrder['by']): ColumnSort => {
    // The first click gives the direction that is asked for most, the second the other, and the third none.
    const terms = by === 'name' || by === 'status' ? [by, `-${by}`] : [`-${by}`, by];
    const { order } = query;
    const isSorted = order?.by === by;
    const next = terms[isSorted ? terms.indexOf(order.descending ? `-${by}` : by) + 1 : 0];
    return {
      direction: isSorted ? (order.descending ? 'descending' : 'ascending') : undefined,
      onToggle: () => query.setText(withTerm(query.text, 'sort', next)),
    };
  };
  const scroller = useRef<HTMLDivElement>(null);
  const showNamespace = new Set(runs?.map(({ namespace }) => namespace)).size > 1;
  const columns = [
    selection.column,
    ...runColumns({ showNamespace, configured: useSettings().columns, sortOf, departureOf }),
  ];
  const report = (pointing: boolean): void => onInUse(pointing || (scroller.current?.scrollTop ?? 0) > 0);

  if (fault) {
    return (
      <div className="flex-1 p-4">
        <ErrorState title="The runs could not be listed" help="search" error={fault}>
          {fault.code === 'Forbidden' && 'Name a namespace that you may see, as in namespace:my-team.'}
        </ErrorState>
      </div>
    );
  }
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <div
        key={query.cursor}
        ref={scroller}
        aria-busy={list.loading}
        className="flex-1 overflow-y-auto pb-16 transition-opacity aria-busy:opacity-50 aria-busy:delay-200"
        onScroll={({ currentTarget }) => report(currentTarget.querySelector('table:hover') !== null)}
      >
        <Table
          label="Runs"
          columns={columns}
          items={runs}
          keyOf={(run) => run.uid}
          pathOf={runPath}
          isDimmed={(run) => departureOf(run) !== undefined}
          onPointerMove={({ pointerType }) => report(pointerType === 'mouse')}
          onPointerLeave={() => report(false)}
        />
        {runs?.length === 0 && !list.loading && <NoMatches query={query} />}
      </div>
      {list.isBehind && (
        <Button
          variant="primary"
          icon={newCount > 0 ? ArrowUp : RefreshCw}
          className="absolute top-0.5 left-1/2 z-20 -translate-x-1/2 rounded-full! shadow-overlay"
          onClick={() => {
            list.catchUp();
            if (newCount > 0) scroller.current?.scrollTo({ top: 0 });
          }}
        >
          {newCount > 0 ? `${newCount}${newCount === PAGE_SIZE ? '+' : ''} new` : 'Update the list'}
        </Button>
      )}
    </div>
  );
}

function NoMatches({ query }: { query: RunsQuery }): ReactNode {
  if (query.cursor) return <EmptyState icon={SearchX} title="No runs are left on this page" />;
  return (
    <EmptyState
      icon={SearchX}
      title="No runs match"
      help="search"
      actions={<Button onClick={() => query.setText('')}>Show all runs</Button>}
    >
      <code className="font-mono text-code">{query.debounced}</code>
    </EmptyState>
  );
}
