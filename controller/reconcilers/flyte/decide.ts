// A decision is one write, or else the effects that what is stored calls for. So nothing is acted on before it is
// stored, and a write that is rejected is simply decided again.

import type { Effect } from '@/controller/engine/types';
import type { Attempt, StepReport } from '@/controller/ports/runner';
import { type Action, endingOf, latestCondition, SYSTEM_FAILURE, type TaskActionStatus } from '@/lib/flyte/task-action';
import { sameData } from '@/lib/model/json';
import type { ObjectMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { toTimestamp } from '@/lib/model/time';
import { waitLabel } from '@/lib/views/waits';
import { attemptsOf } from './attempt';
import { type ConditionPlan, planOf, type TaskPlan } from './plan';
import { enterPhase, type Transition } from './status';
import { stepOf } from './step';

const FINALIZER = 'flyte.org/plugin-finalizer';
const TERMINATION_LABEL = 'flyte.org/termination-status';
const COMPLETED_TIME_LABEL = 'flyte.org/completed-time';
const MAX_SYSTEM_FAILURES = 3;

export type ActionDecision =
  | { readonly write: 'status'; readonly status: TaskActionStatus }
  | { readonly write: 'metadata'; readonly metadata: ObjectMeta }
  | { readonly write: 'delete' }
  | { readonly write?: undefined; readonly effects: readonly Effect[]; readonly wakeAtMs?: number };

/** False once it is being deleted or has been refused, as it can be by an edit while it runs. Its steps must then go first. */
export function mayHaveSteps(action: Action): boolean {
  const reason = endingOf(action)?.reason;
  return !action.metadata.deletionTimestamp && reason !== 'InvalidSpec' && reason !== 'PluginNotFound';
}

/** `report` is the runner's latest, of any attempt. An ended action is deleted only if there is a `maxAgeMs`. */
export function decideAction(
  action: Action,
  report: StepReport | undefined,
  nowMs: number,
  maxAgeMs?: number,
): ActionDecision {
  const { status = {}, metadata } = action;
  if (metadata.deletionTimestamp) return abort(action, nowMs);
  const ending = endingOf(action);
  if (ending) return collect(action, Date.parse(ending.lastTransitionTime), nowMs, maxAgeMs);
  const plan = planOf(action);
  switch (plan.kind) {
    case 'refused': {
      const error = { code: plan.reason, kind: 'USER' } as const;
      return { write: 'status', status: enterPhase(status, { ...plan, error }, nowMs) };
    }
    case 'condition': {
      const next = enterPhase(status, conditionTransition(status, plan, nowMs), nowMs);
      return sameData(next, status) ? { effects: [], wakeAtMs: plan.deadlineMs } : { write: 'status', status: next };
    }
    case 'task':
      return runTask(action, plan, report, nowMs);
  }
}

function abort(action: Action, nowMs: number): ActionDecision {
  const { finalizers = [] } = action.metadata;
  if (!finalizers.includes(FINALIZER)) return { effects: [] };
  if (endingOf(action)) {
    return { write: 'metadata', metadata: { finalizers: finalizers.filter((each) => each !== FINALIZER) } };
  }
  const aborted: Transition = { reason: 'Aborted', message: 'It was deleted before it ended' };
  return { write: 'status', status: enterPhase(action.status ?? {}, aborted, nowMs) };
}

function collect(action: Action, endedMs: number, nowMs: number, maxAgeMs?: number): ActionDecision {
  const { labels = {} } = action.metadata;
  if (!labels[TERMINATION_LABEL] || !labels[COMPLETED_TIME_LABEL]) {
    const completed = toTimestamp(endedMs).slice(0, 16).replace('T', '.').replace(':', '-');
    const added = { [TERMINATION_LABEL]: 'terminated', [COMPLETED_TIME_LABEL]: completed };
    return { write: 'metadata', metadata: { labels: { ...labels, ...added } } };
  }
  const expiresMs = maxAgeMs ? endedMs + maxAgeMs : undefined;
  if (expiresMs !== undefined && nowMs >= expiresMs) return { write: 'delete' };
  return { effects: mayHaveSteps(action) ? attemptsOf(action).map(release) : [], wakeAtMs: expiresMs };
}

function release(attempt: Attempt): Effect {
  return { kind: 'release', attempt };
}

function withIgnored(message: string, ignored: readonly string[]): string {
  return ignored.length > 0 ? `${message}. Not honoured: ${ignored.join(', ')}` : message;
}

function conditionTransition(status: TaskActionStatus, plan: ConditionPlan, nowMs: number): Transition {
  if (status.signalValue) return { reason: 'Signaled', message: `Signalled by ${status.signalledBy || 'somebody'}` };
  if (plan.deadlineMs === undefined || nowMs < plan.deadlineMs) {
    return { reason: 'Paused', message: withIgnored('Waiting for a signal', plan.ignored) };
  }
  const error = { code: 'ConditionTimedOut', kind: 'USER' } as const;
  return { reason: 'TimedOut', message: `No signal came by ${toTimestamp(plan.deadlineMs)}`, error };
}

function runTask(action: Action, plan: TaskPlan, report: StepReport | undefined, nowMs: number): ActionDecision {
  const { status = {}, metadata } = action;
  const { finalizers = [] } = metadata;
  if (!finalizers.includes(FINALIZER))
    return { write: 'metadata', metadata: { finalizers: [...finalizers, FINALIZER] } };
  const earlier = attemptsOf(action);
  const attempt = earlier.pop();
  if (!attempt) return { write: 'status', status: queued({ ...status, attempts: 1 }, plan, nowMs) };
  const reason = latestCondition(action)?.reason;
  const wasSeen = reason === 'Initializing' || reason === 'Executing';
  const isFreshReport =
    report?.attempt.epoch === attempt.epoch && (report.exists || !wasSeen || hasEnded(report.phase));
  const next = isFreshReport ? afterReport(status, plan, report, nowMs) : status;
  if (!sameData(next, status)) return { write: 'status', status: next };
  return {
    effects: [...earlier.map(release), { kind: 'start', attempt, step: stepOf(action, plan, attempt, wasSeen) }],
  };
}

function queued(status: TaskActionStatus, { maxAttempts, ignored }: TaskPlan, nowMs: number): TaskActionStatus {
  const message = withIgnored(`Starting attempt ${status.attempts} of ${maxAttempts}`, ignored);
  return enterPhase(status, { reason: 'Queued', message }, nowMs);
}

function afterReport(status: TaskActionStatus, plan: TaskPlan, report: StepReport, nowMs: number): TaskActionStatus {
  const { attempts = 1, systemFailures = 0 } = status;
  const message = report.message ?? 'It gave no reason';
  switch (report.phase) {
    case 'Pending':
      return enterPhase(
        status,
        { reason: report.exists ? 'Initializing' : 'Queued', message: holdText(report) },
        nowMs,
      );
    case 'Running': {
      const running = [`Running attempt ${attempts} of ${plan.maxAttempts}`, ...(report.warnings ?? [])].join('. ');
      return enterPhase(status, { reason: 'Executing', message: running }, nowMs);
    }
    case 'Succeeded':
      return enterPhase(
        { ...status, systemFailures: undefined },
        { reason: 'Completed', message: 'It succeeded' },
        nowMs,
      );
    case 'Failed': {
      const error = { code: message.includes('OOMKilled') ? 'OOMKilled' : 'Error', kind: 'USER' } as const;
      const reset = { ...status, systemFailures: undefined };
      if (attempts >= plan.maxAttempts) return enterPhase(reset, { reason: 'PermanentFailure', message, error }, nowMs);
      const failed = enterPhase(reset, { reason: 'RetryableFailure', message, error }, nowMs);
      return queued({ ...failed, attempts: attempts + 1 }, plan, nowMs);
    }
    case 'Error':
      return afterSystemFailure({ ...status, systemFailures: systemFailures + 1 }, plan, message, nowMs);
  }
}

function afterSystemFailure(status: TaskActionStatus, plan: TaskPlan, cause: string, nowMs: number): TaskActionStatus {
  const { systemFailures = 0 } = status;
  if (systemFailures <= MAX_SYSTEM_FAILURES) {
    const error = { code: 'SystemError', kind: 'SYSTEM' } as const;
    const failed = enterPhase(status, { reason: 'RetryableFailure', message: SYSTEM_FAILURE + cause, error }, nowMs);
    return queued(failed, plan, nowMs);
  }
  const message = `${systemFailures} system failures in a row, the last: ${cause}`;
  const error = { code: 'MaxSystemFailuresExceeded', kind: 'SYSTEM' } as const;
  return enterPhase(status, { reason: 'PermanentFailure', message, error }, nowMs);
}

/** Contains no elapsed time, so that a continuing wait causes no write. */
function holdText({ hold }: StepReport): string {
  const label = waitLabel({ kind: 'step', state: 'starting', hold, sinceMs: 0 });
  return hold && 'detail' in hold ? `${label}: ${hold.detail}` : label;
}
