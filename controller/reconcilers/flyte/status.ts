import type { ActionCondition, ErrorState, Reason, TaskActionStatus } from '@/lib/flyte/task-action';
import { toTimestamp } from '@/lib/model/time';

/** Well within the CRD's limit, so that no message can make a status unstorable. */
const MESSAGE_LIMIT = 2000;

/** For each reason: the condition that it makes true, and how Flyte's plugins name the phase. */
const REASON_CONDITIONS: Readonly<Record<Reason, readonly [ActionCondition['type'], string?]>> = {
  Queued: ['Progressing', 'PhaseQueued'],
  Initializing: ['Progressing', 'PhaseInitializing'],
  Executing: ['Progressing', 'PhaseRunning'],
  RetryableFailure: ['Progressing', 'PhaseRetryableFailure'],
  Paused: ['Progressing'],
  Completed: ['Succeeded', 'PhaseSuccess'],
  Signaled: ['Succeeded'],
  PermanentFailure: ['Failed', 'PhasePermanentFailure'],
  Aborted: ['Failed', 'PhaseAborted'],
  InvalidSpec: ['Failed'],
  PluginNotFound: ['Failed'],
  TimedOut: ['Failed'],
};

export interface Transition {
  readonly reason: Reason;
  readonly message: string;
  readonly error?: Omit<ErrorState, 'message'>;
}

/** The status with its conditions, history and error state brought to a phase. The same phase again adds no history. */
export function enterPhase(status: TaskActionStatus, transition: Transition, nowMs: number): TaskActionStatus {
  const { reason, error } = transition;
  const message = transition.message.slice(0, MESSAGE_LIMIT);
  const [type, pluginPhase] = REASON_CONDITIONS[reason];
  const now = toTimestamp(nowMs);
  const types = new Set<string>(['Progressing', type]);
  const conditionOf = (each: ActionCondition['type']): ActionCondition => {
    const value = each === type ? 'True' : 'False';
    const earlier = status.conditions?.find((condition) => condition.type === each && condition.status === value);
    return { type: each, status: value, reason, message, lastTransitionTime: earlier?.lastTransitionTime ?? now };
  };
  const history = status.phaseHistory ?? [];
  return {
    ...status,
    conditions: [
      ...(status.conditions ?? []).filter((condition) => !types.has(condition.type)),
      conditionOf('Progressing'),
      ...(type === 'Progressing' ? [] : [conditionOf(type)]),
    ],
    phaseHistory:
      history.at(-1)?.phase === reason ? history : [...history, { phase: reason, occurredAt: now, message }],
    pluginPhase: pluginPhase ?? status.pluginPhase,
    errorState: error ? { ...error, message } : type === 'Succeeded' ? undefined : status.errorState,
  };
}
