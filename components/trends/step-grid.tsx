'use client';
import clsx from 'clsx';
import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { RECENT_RUNS, type RunOutcome } from '@/lib/catalog/entries';
import { type GridRun, type StepCell, type StepRow, stepRows } from '@/lib/catalog/step-grid';
import { runPath, runsPath } from '@/lib/format/paths';
import { formatDuration } from '@/lib/format/quantities';
import { formatAbsolute } from '@/lib/format/time';
import type { RunFilter } from '@/lib/model/run-query';
import { useLiveValue } from '../live/use-topic';
import { Badge } from '../ui/badge';
import { MiddleTruncate } from '../ui/middle-truncate';
import { Link } from '../ui/navigation';
import { Section } from '../ui/section';
import { ErrorState, Skeleton } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { useLastValue } from '../ui/use-last-value';

const CELL = 'mx-auto grid size-6 place-items-center rounded-sm hover:ring-1 hover:ring-border-strong';
const NAME = 'sticky left-0 h-7 w-56 max-w-36 bg-surface pr-3 pl-4 text-left md:max-w-56';

export function StepGrid({
  filter,
  query,
  isMixed,
}: {
  filter: RunFilter;
  query: string;
  isMixed: boolean;
}): ReactNode {
  const { value, fault } = useLiveValue('stepGrid', filter);
  const runs = useLastValue(value, query);
  return (
    <Section
      title="Steps by run"
      aside={
        <>
          The last {RECENT_RUNS}, newest first ·{' '}
          <Link href={runsPath(query)} className="link">
            All runs
          </Link>
        </>
      }
    >
      {fault ? (
        <ErrorState title="The runs could not be loaded" error={fault} className="m-4" />
      ) : !runs ? (
        <Skeleton className="m-4 h-24" />
      ) : runs.length === 0 ? (
        <p className="p-8 text-center text-muted">Once it has run, each step’s results show here side by side.</p>
      ) : (
        <Grid runs={runs} byOrigin={isMixed && new Set(runs.map(({ origin }) => origin)).size > 1} />
      )}
    </Section>
  );
}

function Grid({ runs, byOrigin }: { runs: readonly GridRun[]; byOrigin: boolean }): ReactNode {
  const rows = stepRows(runs, byOrigin);
  const timed = rows.flatMap(({ usualMs }) => usualMs ?? []);
  const slowestMs = timed.length > 1 ? Math.max(...timed) : undefined;
  return (
    <div className="relative overflow-x-auto pb-2">
      <table className="w-full border-separate border-spacing-0">
        <thead>
          <tr className="*:h-9 *:border-b">
            <th scope="col" className={clsx(NAME, 'text-xs font-medium text-muted')}>
              Whole run
            </th>
            {runs.map((run) => (
              <th key={run.uid} scope="col" className="w-8 min-w-7">
                <Link
                  href={runPath(run)}
                  aria-label={`${run.name}: ${run.label}`}
                  title={`${run.name}\n${run.label}, ${formatAbsolute(run.createdMs)}`}
                  className={CELL}
                >
                  <StatusGlyph status={run.status} decorative />
                </Link>
              </th>
            ))}
            <th scope="col">
              <span className="sr-only">Verdict</span>
            </th>
            <th scope="col" className="w-44 pr-4 text-right text-xs font-medium whitespace-nowrap text-muted">
              Usually takes
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <Row key={row.path} row={row} runs={runs} slowestMs={slowestMs} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({
  row: { path, cells, failures, flaky, mended, usualMs },
  runs,
  slowestMs,
}: {
  row: StepRow;
  slowestMs?: number;
  runs: readonly RunOutcome[];
}): ReactNode {
  return (
    <tr className="first:*:h-9 first:*:pt-2">
      <th scope="row" className={clsx(NAME, 'font-normal')}>
        <MiddleTruncate text={path} keep={10} />
      </th>
      {runs.map((run, index) => (
        <td key={run.uid}>
          <Cell run={run} cell={cells[index]} />
        </td>
      ))}
      <td className="space-x-2 px-4 text-right text-xs whitespace-nowrap text-muted">
        {flaky && <Badge className="bg-waiting/10! font-medium text-waiting!">Flaky</Badge>}
        {failures > 0 && (
          <span>
            {failures} of {cells.filter(Boolean).length} failed
          </span>
        )}
        {mended > 0 && <span>{mended} needed a retry</span>}
      </td>
      <td className="pr-4 text-xs whitespace-nowrap text-muted tabular-nums">
        {usualMs !== undefined && <UsualTime usualMs={usualMs} slowestMs={slowestMs} />}
      </td>
    </tr>
  );
}

function UsualTime({ usualMs, slowestMs }: { usualMs: number; slowestMs?: number }): ReactNode {
  const isSlowest = usualMs === slowestMs;
  return (
    <div className={clsx('flex items-center justify-end gap-2', isSlowest && 'font-medium text-text')}>
      {isSlowest && <span className="sr-only">Slowest:</span>}
      {formatDuration(usualMs)}
      {slowestMs !== undefined && (
        <div aria-hidden className="h-1.5 w-20 shrink-0 rounded-full bg-sunken">
          <div
            className={clsx('h-full rounded-full', isSlowest ? 'bg-accent' : 'bg-border-strong')}
            style={{ width: `${(100 * usualMs) / Math.max(1, slowestMs)}%` }}
          />
        </div>
      )}
    </div>
  );
}

function Cell({ run, cell }: { run: RunOutcome; cell: StepCell | undefined }): ReactNode {
  if (!cell) return <div title="Not reached" className="mx-auto size-1 rounded-full bg-border-strong" />;
  const took = cell.durationMs === undefined ? '' : ` in ${formatDuration(cell.durationMs)}`;
  const words = `${cell.path} in ${run.name}: ${cell.label}${cell.mended ? ' after a retry' : took}`;
  const tint = cell.mended
    ? 'bg-waiting/15'
    : cell.status === 'failed' || cell.status === 'error'
      ? 'bg-failed/15'
      : 'bg-hover';
  return (
    <Link href={runPath(run, cell.nodeId)} aria-label={words} title={words} className={clsx(CELL, tint)}>
      {cell.mended ? (
        <RotateCcw aria-hidden className="size-3.5 text-waiting" />
      ) : (
        <StatusGlyph status={cell.status} decorative className="size-3.5" />
      )}
    </Link>
  );
}
