'use client';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { BULK_BATCH, type BulkAction, type BulkOutcome, type BulkTarget } from '@/lib/api/bulk';
import { runPath } from '@/lib/format/paths';
import { formatCount, plural } from '@/lib/format/quantities';
import { messageOf } from '@/lib/model/json';
import type { RunFilter } from '@/lib/model/run-query';
import { api, NoReplyError } from '../ui/api';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Link } from '../ui/navigation';
import { ProgressBar } from '../ui/progress-bar';
import { ErrorState, Skeleton } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { useAction } from '../ui/use-action';
import { BULK_ACTION_VIEWS, type BulkActionView } from './bulk-actions';

const ROWS_AT_FIRST = 300;

export interface BulkRequest {
  readonly action: BulkAction;
  /** These runs, or all that match. */
  readonly scope: readonly BulkTarget[] | RunFilter;
}

type Outcomes = ReadonlyMap<string, BulkOutcome>;

async function actOnBatch(action: BulkAction, batch: readonly BulkTarget[]): Promise<BulkOutcome[]> {
  const runs = batch.map(({ namespace, name, uid, phase }) => ({ namespace, name, uid, phase }));
  return api<BulkOutcome[]>('/api/headway/runs/actions', { body: { action, runs } }).catch((error: unknown) =>
    runs.map(({ uid }) => ({ uid, error: messageOf(error), unanswered: error instanceof NoReplyError })),
  );
}

export function BulkDialog(props: BulkRequest & { onDone: () => void; onClose: () => void }): ReactNode {
  const { action, scope, onDone, onClose } = props;
  const view = BULK_ACTION_VIEWS[action];
  const { data: runs, error } = useQuery({
    queryKey: ['bulk-targets', scope],
    queryFn: () =>
      Array.isArray(scope) ? (scope as BulkTarget[]) : api<BulkTarget[]>('/api/headway/runs/matching', { body: scope }),
    gcTime: 0,
    staleTime: 'static',
  });
  const targets = runs?.filter(({ phase }) => !view.skipReason?.(phase)) ?? [];
  const [outcomes, setOutcomes] = useState<Outcomes>(new Map());
  const work = useAction(
    async () => {
      for (let start = 0; start < targets.length; start += BULK_BATCH) {
        const batch = await actOnBatch(action, targets.slice(start, start + BULK_BATCH));
        setOutcomes((before) => new Map([...before, ...batch.map((outcome) => [outcome.uid, outcome] as const)]));
      }
    },
    { onSuccess: onDone },
  );
  const title = `${view.label} ${runs ? plural(targets.length, 'run') : 'runs'}`;

  return (
    <Dialog
      size="md"
      title={title}
      description={view.consequence}
      onClose={() => work.isPending || onClose()}
      footer={
        <>
          <output className="mr-auto text-muted">{runs && tally(view, runs, outcomes)}</output>
          <Button disabled={work.isPending} onClick={onClose}>
            {work.isSuccess ? 'Done' : 'Cancel'}
          </Button>
          {!work.isSuccess && (
            <Button
              variant={view.destructive ? 'danger' : 'primary'}
              busy={work.isPending}
              disabled={targets.length === 0}
              onClick={() => work.start()}
            >
              {title}
            </Button>
          )}
        </>
      }
    >
      {work.isPending && <ProgressBar label="Runs acted on" done={outcomes.size} total={targets.length} />}
      {error && <ErrorState title="The matching runs could not be listed" error={error} />}
      {runs ? <OutcomeList view={view} runs={runs} outcomes={outcomes} /> : !error && <Skeleton className="h-32" />}
    </Dialog>
  );
}

function tally(view: BulkActionView, runs: readonly BulkTarget[], outcomes: Outcomes): string {
  const unanswered = [...outcomes.values()].filter((each) => each.unanswered).length;
  const refused = [...outcomes.values()].filter(({ error }) => error).length - unanswered;
  const skipped = runs.filter(({ phase }) => view.skipReason?.(phase)).length;
  return Object.entries({
    [view.done]: outcomes.size - refused - unanswered,
    refused,
    unanswered,
    'left alone': skipped,
  })
    .flatMap(([word, count]) => (count > 0 ? [`${formatCount(count)} ${word}`] : []))
    .join(', ');
}

function OutcomeList({
  view,
  runs,
  outcomes,
}: {
  view: BulkActionView;
  runs: readonly BulkTarget[];
  outcomes: Outcomes;
}): ReactNode {
  const [shown, setShown] = useState(ROWS_AT_FIRST);
  // Refusals first, and the runs that are left alone last.
  const rank = ({ uid, phase }: BulkTarget): number =>
    outcomes.get(uid)?.error ? 0 : view.skipReason?.(phase) ? 2 : 1;
  const rows = runs.toSorted((a, b) => rank(a) - rank(b)).slice(0, shown);
  return (
    <>
      <ul aria-label="Outcome for each run" className="card max-h-72 divide-y overflow-y-auto">
        {rows.map((run) => (
          <OutcomeRow key={run.uid} view={view} run={run} outcome={outcomes.get(run.uid)} />
        ))}
      </ul>
      {runs.length > shown && (
        <Button onClick={() => setShown(runs.length)}>Show all {formatCount(runs.length)}</Button>
      )}
    </>
  );
}

function OutcomeRow({
  view,
  run,
  outcome,
}: {
  view: BulkActionView;
  run: BulkTarget;
  outcome?: BulkOutcome;
}): ReactNode {
  const skipped = view.skipReason?.(run.phase);
  const status = skipped ? 'skipped' : !outcome ? 'not-started' : outcome.error ? 'failed' : 'succeeded';
  return (
    <li className="flex items-start gap-2 px-3 py-1.5">
      <StatusGlyph status={status} decorative className="mt-0.5" />
      <span className="min-w-0 basis-3/5 wrap-anywhere">
        <Link href={runPath(run)} target="_blank" className="hover:underline">
          {run.name}
        </Link>
        <span className="block text-xs text-muted">
          {run.phase} in {run.namespace}
        </span>
      </span>
      <span className="flex-1 text-right text-muted wrap-anywhere">
        {skipped ?? outcome?.error ?? (outcome && view.done)}
        {outcome?.created && (
          <>
            {' as '}
            <Link href={runPath({ namespace: run.namespace, name: outcome.created })} className="link">
              {outcome.created}
            </Link>
          </>
        )}
      </span>
    </li>
  );
}
