// Flyte's TaskAction, as its CRD has it: one task or one condition, with no graph.
import { defineKind, type Kind } from '../model/kinds';
import type { KubeObject, Stored, StringMap } from '../model/objects';

export interface TaskActionSpec {
  runName: string;
  actionName: string;
  project: string;
  domain: string;
  parentActionName?: string;
  actionType?: 'task' | 'condition';
  taskType?: string;
  shortName?: string;
  cacheKey?: string;
  /** Base64 of a `flyteidl2.core.TaskTemplate`. */
  taskTemplate?: string;
  /** Base64 of a `flyteidl2.workflow.ConditionAction`. */
  conditionSpec?: string;
  inputUri?: string;
  runOutputBase?: string;
  envVars?: StringMap;
  interruptible?: boolean;
}

export type OpenReason = 'Queued' | 'Initializing' | 'Executing' | 'RetryableFailure' | 'Paused';
export type SuccessReason = 'Completed' | 'Signaled';
export type FailureReason = 'PermanentFailure' | 'Aborted' | 'InvalidSpec' | 'PluginNotFound' | 'TimedOut';
export type Reason = OpenReason | SuccessReason | FailureReason;

export interface ActionCondition {
  type: 'Progressing' | 'Succeeded' | 'Failed';
  status: 'True' | 'False' | 'Unknown';
  reason: Reason;
  message: string;
  lastTransitionTime: string;
}

export interface PhaseTransition {
  phase: Reason;
  occurredAt: string;
  message?: string;
}

export interface ErrorState {
  code: string;
  kind: 'USER' | 'SYSTEM';
  message: string;
}

export interface TaskActionStatus {
  conditions?: readonly ActionCondition[];
  phaseHistory?: readonly PhaseTransition[];
  /** From 1. */
  attempts?: number;
  /** In a row. They spend no attempt. */
  systemFailures?: number;
  errorState?: ErrorState;
  pluginPhase?: string;
  /** Base64 of a `flyteidl2.core.Literal`. */
  signalValue?: string;
  signalledBy?: string;
  signalledAt?: string;
}

export interface TaskAction extends KubeObject {
  spec: TaskActionSpec;
  status?: TaskActionStatus;
}

export type Action = Stored<TaskAction>;

export const TASK_ACTION: Kind<TaskAction> = { ...defineKind('flyte.org/v1', 'TaskAction'), statusSubresource: true };

/** Starts the message of a `RetryableFailure` that spent no attempt. */
export const SYSTEM_FAILURE = 'System failure: ';

/** The condition that ended it, if it has ended. */
export function endingOf({ status }: TaskAction): ActionCondition | undefined {
  return status?.conditions?.find((each) => each.type !== 'Progressing' && each.status === 'True');
}

/** Unset until a controller picks the action up. */
export function latestCondition(action: TaskAction): ActionCondition | undefined {
  return endingOf(action) ?? action.status?.conditions?.find(({ type }) => type === 'Progressing');
}

/** The attempt number of each time that the task was started, in order. After a system failure, a number repeats. */
export function triesOf({ status }: TaskAction): number[] {
  const attempts = status?.attempts ?? 0;
  const tries: number[] = [];
  let attempt = 1;
  for (const { phase, message } of status?.phaseHistory ?? []) {
    if (phase !== 'RetryableFailure' || attempt > attempts) continue;
    tries.push(attempt);
    if (!message?.startsWith(SYSTEM_FAILURE)) attempt += 1;
  }
  for (; attempt <= attempts; attempt++) tries.push(attempt);
  return tries;
}
