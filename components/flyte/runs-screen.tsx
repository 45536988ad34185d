'use client';
import { ListTree } from 'lucide-react';
import type { ReactNode } from 'react';
import { type FlyteRunRow, flyteRunPath } from '@/lib/flyte/runs';
import { keyText } from '@/lib/model/objects';
import { Duration, RelativeTime } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { PageHeader } from '../ui/page-header';
import { ProgressBar } from '../ui/progress-bar';
import { RowLink, useRowKeys } from '../ui/row-link';
import { EmptyState, ErrorState } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { type Column, Table } from '../ui/table';

const COLUMNS: readonly Column<FlyteRunRow>[] = [
  {
    title: 'Run',
    className: 'md:w-72',
    cell: (run) => (
      <span className="flex items-center gap-2">
        <StatusGlyph status={run.status} />
        <RowLink href={flyteRunPath(run)} text={run.name} title={keyText(run)} />
      </span>
    ),
  },
  { title: 'Project', className: 'w-56 text-muted max-lg:hidden', cell: (run) => `${run.project} / ${run.domain}` },
  { title: 'Why', className: 'text-muted max-md:hidden', cell: ({ reason }) => <span title={reason}>{reason}</span> },
  { title: 'Actions', className: 'w-32 max-md:hidden', cell: (run) => <Ended {...run} /> },
  { title: 'Started', className: 'w-28 text-muted', cell: ({ createdMs }) => <RelativeTime ms={createdMs} /> },
  {
    title: 'Duration',
    className: 'w-24 text-muted max-md:hidden',
    cell: ({ createdMs, endedMs }) => <Duration startMs={createdMs} endMs={endedMs} />,
  },
];

function Ended({ actions, ended }: FlyteRunRow): ReactNode {
  return (
    <span className="flex items-center gap-2 text-muted tabular-nums">
      <ProgressBar label="Actions that have ended" done={ended} total={actions} className="h-1 w-14 rounded-full" />
      {ended}/{actions}
    </span>
  );
}

export function FlyteRunsScreen(): ReactNode {
  const { value, fault } = useLiveValue('flyteRuns', {});
  const runs = value && Object.values(value).sort((a, b) => b.createdMs - a.createdMs);
  useRowKeys();
  return (
    <>
      <PageHeader title="Flyte runs" />
      <div className="flex flex-1 flex-col overflow-y-auto bg-surface">
        {fault ? (
          <ErrorState title="The Flyte runs could not be listed" error={fault} className="m-4" />
        ) : runs?.length === 0 ? (
          <EmptyState icon={ListTree} title="No Flyte runs" help="flyte">
            A run appears here with its first TaskAction.
          </EmptyState>
        ) : (
          <Table label="Flyte runs" columns={COLUMNS} items={runs} keyOf={keyText} pathOf={flyteRunPath} />
        )}
      </div>
    </>
  );
}
