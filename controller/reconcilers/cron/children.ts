import { backfillsOf } from '@/lib/backfill/record';
import { slotRunName } from '@/lib/cron/workflow';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import type { CronWorkflowStatus } from '@/lib/model/manifest';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { RunSummary } from '@/lib/model/summary';
import type { Cron } from './record';

const DEFAULT_SUCCESSES_KEPT = 3;
const DEFAULT_FAILURES_KEPT = 1;

export type Child = Pick<RunSummary, 'namespace' | 'name' | 'uid' | 'phase' | 'finishedMs' | 'historical' | 'labels'>;
type ChildReference = NonNullable<CronWorkflowStatus['active']>[number];

export function referenceTo({ namespace, name, uid }: Pick<Child, 'namespace' | 'name' | 'uid'>): ChildReference {
  return { apiVersion: ARGO_API_VERSION, kind: 'Workflow', namespace, name, uid };
}

/** A run is counted in the same write that takes it off `active`, and so only once. */
export function withUpdatedCounts(status: CronWorkflowStatus, children: readonly Child[]): CronWorkflowStatus {
  const listed = status.active ?? [];
  const listedUids = new Set(listed.map(({ uid }) => uid));
  const open = children.filter(({ phase }) => !hasEnded(phase));
  const openUids = new Set<string | undefined>(open.map(({ uid }) => uid));
  const ended = children.filter(({ uid, phase }) => hasEnded(phase) && listedUids.has(uid));
  const failures = ended.filter(({ phase }) => isFailure(phase)).length;
  return {
    ...status,
    active: [
      ...listed.filter(({ uid }) => openUids.has(uid)),
      ...open.filter(({ uid }) => !listedUids.has(uid)).map(referenceTo),
    ],
    succeeded: (status.succeeded ?? 0) + ended.length - failures,
    failed: (status.failed ?? 0) + failures,
  };
}

/** The ended runs beyond the history limits. One that is still in `active`, or open in a backfill, has yet to be counted. */
export function overHistoryLimit(cron: Cron, children: readonly Child[]): Child[] {
  const { metadata, spec, status } = cron;
  const uncounted = new Set(status?.active?.map(({ uid }) => uid));
  const backfilling = backfillsOf(metadata).flatMap(({ open }) => open.map(({ slotMs }) => slotRunName(cron, slotMs)));
  const ended = children
    .filter(({ uid, phase, historical }) => hasEnded(phase) && !historical && !uncounted.has(uid))
    .filter(({ name }) => !backfilling.includes(name))
    .sort((a, b) => (b.finishedMs ?? 0) - (a.finishedMs ?? 0));
  const beyond = (runs: readonly Child[], limit: number | undefined, fallback: number): Child[] =>
    runs.slice(typeof limit === 'number' && limit >= 0 ? limit : fallback);
  const successes = ended.filter(({ phase }) => !isFailure(phase));
  const failures = ended.filter(({ phase }) => isFailure(phase));
  return [
    ...beyond(successes, spec.successfulJobsHistoryLimit, DEFAULT_SUCCESSES_KEPT),
    ...beyond(failures, spec.failedJobsHistoryLimit, DEFAULT_FAILURES_KEPT),
  ];
}
