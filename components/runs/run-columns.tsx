'use client';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import type { ConfigColumn } from '@/lib/api/settings';
import { cronPath, runPath, templatePath } from '@/lib/format/paths';
import { percentOf, plural } from '@/lib/format/quantities';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { lastStartMs } from '@/lib/model/run-order';
import type { RunOrder } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { flaggedStatus, runStatus } from '@/lib/views/status';
import { runReason } from '@/lib/views/waits';
import { RelativeTime, RunDuration } from '../live/time';
import { useClock } from '../live/use-now';
import { Link } from '../ui/navigation';
import { ProgressBar } from '../ui/progress-bar';
import { RowLink } from '../ui/row-link';
import { StatusGlyph, statusColor } from '../ui/status';
import type { Column, ColumnSort } from '../ui/table';

interface RunColumnOptions {
  readonly showNamespace: boolean;
  readonly configured: readonly ConfigColumn[];
  readonly sortOf: (by: RunOrder['by']) => ColumnSort;
  readonly departureOf: (run: RunSummary) => string | undefined;
}

export function runColumns({ showNamespace, configured, sortOf, departureOf }: RunColumnOptions): Column<RunSummary>[] {
  return [
    {
      title: 'Status',
      head: <span className="max-md:sr-only">Status</span>,
      className: 'w-9 md:w-36',
      sort: sortOf('status'),
      cell: (run) => <StatusCell run={run} />,
    },
    {
      title: 'Name',
      className: 'md:w-[21%]',
      sort: sortOf('name'),
      cell: (run) => <Name run={run} showNamespace={showNamespace} departure={departureOf(run)} />,
    },
    { title: 'Template', className: 'w-[9%] max-xl:hidden', cell: (run) => <Origin run={run} /> },
    { title: 'Parameters', className: 'w-[12%] max-xl:hidden', cell: (run) => <Parameters run={run} /> },
    ...configured.map(configuredColumn),
    { title: 'Progress', className: 'w-27 max-md:hidden', cell: (run) => <Progress run={run} /> },
    {
      title: 'Started',
      className: 'w-22 text-right text-muted max-md:pr-4',
      sort: sortOf('started'),
      cell: (run) => <RelativeTime ms={lastStartMs(run)} />,
    },
    {
      title: 'Duration',
      className: 'w-24 text-right text-muted max-md:hidden',
      sort: sortOf('duration'),
      cell: (run) => (run.startedMs === undefined ? 'not started' : <RunDuration run={run} />),
    },
    { title: 'Reason', className: 'pl-6 max-md:hidden', cell: (run) => departureOf(run) ?? <RunReason run={run} /> },
  ];
}

function configuredColumn({ name, type, key }: ConfigColumn): Column<RunSummary> {
  return {
    title: name,
    className: 'w-24 text-muted max-lg:hidden',
    cell: (run) => (type === 'label' ? run.labels : run.annotations)[key],
  };
}

// A run that did not change keeps its identity, so a change re-renders only its own row's cells.
const StatusCell = memo(function StatusCell({ run }: { run: RunSummary }): ReactNode {
  const { status, label } = flaggedStatus(run);
  return (
    <span className={clsx('flex items-center gap-2', status === 'succeeded' ? 'text-muted' : statusColor(status))}>
      <StatusGlyph status={status} decorative />
      <span className="truncate max-md:sr-only">{label}</span>
    </span>
  );
});

const Name = memo(function Name(props: { run: RunSummary; showNamespace: boolean; departure?: string }): ReactNode {
  const { run, showNamespace, departure } = props;
  const title = run.annotations[ANNOTATION.title];
  return (
    <>
      <div className="flex items-baseline gap-2">
        <div className="max-w-full shrink-0">
          <RowLink
            href={runPath(run)}
            text={run.name}
            prefix={showNamespace ? run.namespace : undefined}
            title={run.annotations[ANNOTATION.description]}
          />
        </div>
        {title && (
          <span title={title} className="truncate text-xs text-muted max-md:hidden">
            {title}
          </span>
        )}
      </div>
      <div className="truncate text-xs text-muted md:hidden">
        {departure ?? <RunReason run={run} otherwise={runStatus(run).label} />}
      </div>
    </>
  );
});

const Origin = memo(function Origin({ run: { template, labels, namespace } }: { run: RunSummary }): ReactNode {
  const cron = labels[LABEL.cronWorkflow];
  const href = template
    ? templatePath({ namespace: template.clusterScope ? '' : namespace, name: template.name })
    : cron && cronPath({ namespace, name: cron });
  return (
    href && (
      <Link href={href} className="text-muted hover:text-text hover:underline">
        {template?.name ?? cron}
      </Link>
    )
  );
});

const Parameters = memo(function Parameters({ run }: { run: RunSummary }): ReactNode {
  const parameters = Object.entries(run.parameters);
  return (
    <div
      title={parameters.map(([name, value]) => `${name}=${value}`).join('\n')}
      className="truncate font-mono text-code"
    >
      {parameters.map(([name, value]) => (
        <span key={name}>
          <span className="text-muted">{name}=</span>
          {value}{' '}
        </span>
      ))}
    </div>
  );
});

const Progress = memo(function Progress({ run }: { run: RunSummary }): ReactNode {
  const { done, total } = run.work;
  if (run.unsized)
    return (
      <span title="The number of steps is not known yet" className="text-xs text-muted tabular-nums">
        {Math.floor(done)} of {total}+
      </span>
    );
  return (
    <div title={plural(Math.ceil(total), 'step')} className="flex items-center gap-2">
      <ProgressBar
        label={`Progress of ${run.name}`}
        done={done}
        growsWhile={run.startedMs}
        total={total}
        status={runStatus(run).status}
        className="h-1 w-12 shrink-0 rounded-full"
      />
      <span className="truncate text-xs text-muted tabular-nums">{percentOf(done / total)}%</span>
    </div>
  );
});

export function RunReason({ run, otherwise }: { run: RunSummary; otherwise?: string }): ReactNode {
  const reason = useClock((nowMs) =>
    run.stuck ? `${run.stuck.cause} ${run.stuck.wayOut}` : (runReason(run, nowMs) ?? ''),
  );
  if (!reason) return otherwise;
  return (
    <span title={reason} className="text-muted">
      {reason}
    </span>
  );
}
