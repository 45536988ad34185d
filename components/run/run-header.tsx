import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { withStuck } from '@/lib/attention/concern';
import { runsPath } from '@/lib/format/paths';
import { formatCount, plural } from '@/lib/format/quantities';
import { formatEnd } from '@/lib/format/time';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { retryCount } from '@/lib/model/run';
import { stepsFinished } from '@/lib/model/sums';
import { failuresIn } from '@/lib/views/failures';
import { lastAction, originsOf, runtimeNotice } from '@/lib/views/origin';
import { formatTimeLeft } from '@/lib/views/progress';
import { flaggedStatus, runStatus } from '@/lib/views/status';
import { RelativeTime, RunDuration } from '../live/time';
import { useClock } from '../live/use-now';
import { MiddleTruncate } from '../ui/middle-truncate';
import { Link } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { ProgressBar } from '../ui/progress-bar';
import { StatusBadge } from '../ui/status';
import { RunActions } from './actions/run-actions';
import { useOutline, useRunPage } from './store/run-store';
import { useConcerns } from './store/use-concerns';

export function RunHeader(): ReactNode {
  const { run, summary, open } = useRunPage();
  const { namespace, name, annotations, labels } = summary;
  const title = annotations[ANNOTATION.title];
  const notice = runtimeNotice(summary.runtimes);
  const acted = lastAction(run);
  const concerns = useConcerns();
  const crumbs = [
    { label: 'Runs', href: runsPath() },
    { label: namespace, href: runsPath(`namespace:${namespace}`) },
  ];
  return (
    <>
      <PageHeader crumbs={crumbs} title={<MiddleTruncate text={title ?? name} />} actions={<RunActions />}>
        {title && <span className="truncate font-mono text-code text-muted max-md:hidden">{name}</span>}
        <output aria-label="Status" className="flex">
          <StatusBadge {...flaggedStatus(withStuck(summary, concerns))} />
        </output>
      </PageHeader>
      <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-5 gap-y-1 border-b bg-surface px-4 py-2 text-muted">
        <RunProgress />
        {title && <span className="font-mono text-code wrap-anywhere md:hidden">{name}</span>}
        <span>
          {summary.startedMs === undefined ? 'Created' : retryCount(run.status) > 0 ? 'Retried' : 'Started'}{' '}
          <RelativeTime ms={summary.startedMs ?? summary.createdMs} />
        </span>
        {originsOf(run).map(({ relation, name: from, path }, index) => (
          <span key={relation} className="max-w-full wrap-anywhere">
            {relation}{' '}
            {path ? (
              <Link href={path} className="link">
                {from}
              </Link>
            ) : (
              from
            )}
            {index === 0 && labels[LABEL.resubmittedFrom] && (
              <button type="button" className="link ml-3" onClick={() => open(undefined, { panel: 'compare' })}>
                Compare
              </button>
            )}
          </span>
        ))}
        {summary.historical && <span>Kept in the history</span>}
        {acted && <span>{acted}</span>}
        {notice && (
          <span className="flex items-center gap-1.5 text-xs md:ml-auto">
            <Info aria-hidden className="size-3.5 shrink-0" />
            {notice}
          </span>
        )}
      </div>
    </>
  );
}

function RunProgress(): ReactNode {
  const { run, summary } = useRunPage();
  const failed = failuresIn(run.nodes, TOP).length;
  const { estimates } = useOutline();
  const { work, startedMs, phase, unsized } = summary;
  const finished = phase === 'Succeeded' ? work.total : stepsFinished(run.nodes.tally(TOP).sums);
  const steps = `${formatCount(finished)} of ${unsized ? 'at least ' : ''}${plural(work.total, 'step')}`;
  const isForeseeable = estimates && run.status.epoch === 0 && startedMs !== undefined && !hasEnded(phase);
  const endMs = isForeseeable ? startedMs + estimates.runMs : undefined;
  const left = useClock((nowMs) => {
    if (endMs === undefined) return '';
    const timeLeft = formatTimeLeft(endMs - nowMs);
    return timeLeft
      ? `${timeLeft}, until ${formatEnd(endMs, nowMs)}`
      : `should have ended at ${formatEnd(endMs, nowMs)}`;
  });
  return (
    <div className="flex flex-wrap items-center gap-x-3 tabular-nums max-md:w-full">
      <ProgressBar
        label="Progress of the run"
        {...work}
        indeterminate={unsized}
        growsWhile={startedMs}
        status={runStatus(summary).status}
        valueText={steps}
        className="h-1.5 w-40 rounded-full max-md:flex-1"
      />
      <span className="font-medium text-text">{steps}</span>
      {failed > 0 && <span className="text-failed">{formatCount(failed)} failed</span>}
      <RunDuration run={summary} />
      {left && estimates && <span title={`Estimated from ${plural(estimates.runCount, 'earlier run')}`}>{left}</span>}
    </div>
  );
}
