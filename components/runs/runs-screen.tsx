'use client';
import { ArrowUp, Plus, SearchX } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { runPath } from '@/lib/format/paths';
import { RUN_PHASES } from '@/lib/model/phases';
import { withTerm } from '@/lib/query/terms';
import { ExternalLinks } from '../shell/external-links';
import { useSettings } from '../shell/settings';
import { Button, ButtonLink } from '../ui/button';
import { setSearchParams } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { useRowKeys } from '../ui/row-link';
import { EmptyState, ErrorState } from '../ui/states';
import { Table } from '../ui/table';
import { BulkBar } from './bulk-bar';
import { Pager } from './pager';
import { PhaseFilter } from './phase-filter';
import { QueryBar } from './query-bar';
import { runColumns } from './run-columns';
import { SavedViews } from './saved-views';
import { type RowSelection, selectionOf, useChosen } from './selection';
import { useRunCounts } from './use-run-counts';
import { PAGE_SIZE, type RunList, useRunList } from './use-run-list';
import { type RunsQuery, useRunsQuery } from './use-runs-query';
import { Welcome } from './welcome';

export function RunsScreen(): ReactNode {
  const query = useRunsQuery();
  const { filter, cursor, text, setText } = query;
  const scope = `${query.debounced}\n${cursor}`;
  const chosen = useChosen(scope);
  const [inUse, setInUse] = useState(false);
  const list = useRunList(filter, cursor, inUse || chosen[0] !== undefined);
  const { runs } = list;
  const counts = useRunCounts(filter);
  const selection = selectionOf(runs ?? [], chosen);
  const total = counts && [...new Set(filter.phases ?? RUN_PHASES)].reduce((sum, phase) => sum + counts[phase], 0);
  const isFirstVisit = runs?.length === 0 && !list.loading && !cursor && text === '' && query.debounced === '';
  useRowKeys();

  return (
    <div className="flex min-h-0 flex-1 flex-col bg-surface">
      <PageHeader
        title="Runs"
        actions={
          <>
            <ExternalLinks scope="workflow-list" />
            <ButtonLink href="/submit" variant="primary" icon={Plus}>
              New run
            </ButtonLink>
          </>
        }
      >
        <SavedViews query={text} onChoose={setText} />
      </PageHeader>
      <search className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-2">
        <QueryBar query={text} onChange={setText} problems={query.problems} runs={runs ?? []} />
        <PhaseFilter
          counts={counts}
          chosen={filter.phases ?? []}
          onChange={(phases) => setText(withTerm(text, 'phase', phases.join(',').toLowerCase()))}
        />
      </search>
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
  const { runs, newCount, fault } = list;
  const scroller = useRef<HTMLDivElement>(null);
  const showNamespace = new Set(runs?.map(({ namespace }) => namespace)).size > 1;
  const columns = [
    selection.column,
    ...runColumns({ showNamespace, showOrigin: true, configured: useSettings().columns }),
  ];
  const report = (pointing: boolean): void => onInUse(pointing || (scroller.current?.scrollTop ?? 0) > 0);

  if (fault) {
    return (
      <div className="flex-1 p-4">
        <ErrorState title="The runs could not be listed" error={fault}>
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
          onPointerMove={({ pointerType }) => report(pointerType === 'mouse')}
          onPointerLeave={() => report(false)}
        />
        {runs?.length === 0 && !list.loading && <NoMatches query={query} />}
      </div>
      {newCount > 0 && (
        <Button
          variant="primary"
          icon={ArrowUp}
          className="absolute top-0.5 left-1/2 z-20 -translate-x-1/2 rounded-full! shadow-overlay"
          onClick={() => {
            list.showNewRuns();
            scroller.current?.scrollTo({ top: 0 });
          }}
        >
          {newCount}
          {newCount === PAGE_SIZE && '+'} new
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
      actions={<Button onClick={() => query.setText('')}>Show all runs</Button>}
    >
      <code className="font-mono text-code">{query.debounced}</code>
    </EmptyState>
  );
}
