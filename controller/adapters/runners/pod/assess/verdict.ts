// How a step ended, given that it has.

import type { Pod } from '@/controller/adapters/kubernetes/pod-kinds';
import type { ContainerReport } from '@/controller/ports/runner';
import type { FinalRunPhase } from '@/lib/model/phases';
import { INIT } from '../layout';
import { EXIT_KILLED, EXIT_TERMINATED, EXIT_TROUBLE } from '../shim-protocol';
import { type ContainerFacts, factsOf, isExecutor } from './container-facts';

export interface PodVerdict {
  readonly phase: FinalRunPhase;
  readonly message?: string;
}

function exitMessage({ name, reason, exitCode, message }: ContainerFacts): string {
  const word = reason && reason !== 'Completed' ? reason : 'Error';
  return `${name}: ${word} (exit code ${exitCode})${message ? `: ${message}` : ''}`;
}

function hasFailed({ exitCode }: ContainerFacts): boolean {
  return exitCode !== undefined && exitCode !== 0;
}

/** What the cluster did to the pod. It comes before the exit codes, which are only its effect. */
export function disruptionOf(pod: Pod | undefined, isDeleted: boolean): PodVerdict | undefined {
  if (pod?.status?.phase === 'Failed' && pod.status.message) return { phase: 'Failed', message: pod.status.message };
  if (!isDeleted) return undefined;
  const cause = pod?.status?.conditions?.find(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  return { phase: 'Error', message: cause?.message ? `pod deleted: ${cause.message}` : 'pod deleted' };
}

export function failedInitOf(pod: Pod | undefined): ContainerFacts | undefined {
  const statuses = pod?.status?.initContainerStatuses ?? [];
  return statuses.map(({ name }) => factsOf(name, pod, undefined)).find(hasFailed);
}

export function initFailureOf(pod: Pod | undefined): PodVerdict | undefined {
  const failed = failedInitOf(pod);
  return failed && { phase: failed.name === INIT ? 'Error' : 'Failed', message: exitMessage(failed) };
}

/** Of a set's failures the first counts, and one that only followed from another does not. */
export function mainFailureOf(mains: readonly ContainerFacts[]): PodVerdict | undefined {
  const [first] = mains
    .filter(hasFailed)
    .sort((a, b) => Number(!a.startedMs) - Number(!b.startedMs) || (a.finishedMs ?? 0) - (b.finishedMs ?? 0));
  return first && { phase: 'Failed', message: exitMessage(first) };
}

/** A sidecar is ended by a signal, so that is no fault. */
export function companionFailureOf(companions: readonly ContainerFacts[]): PodVerdict | undefined {
  const failed = companions
    .filter(hasFailed)
    .find(({ name, exitCode }) => isExecutor(name) || (exitCode !== EXIT_KILLED && exitCode !== EXIT_TERMINATED));
  return failed && { phase: isExecutor(failed.name) ? 'Error' : 'Failed', message: exitMessage(failed) };
}

/** One member of a container set. `verdict` is the step's, once it has one. */
export function memberReport(facts: ContainerFacts, verdict: PodVerdict | undefined): ContainerReport {
  const { exitCode, startedMs, finishedMs } = facts;
  if (exitCode === 0) return { phase: 'Succeeded', startedMs, finishedMs };
  if (exitCode === undefined) return { ...(verdict ?? { phase: startedMs ? 'Running' : 'Pending' }), startedMs };
  return { phase: exitCode === EXIT_TROUBLE ? 'Error' : 'Failed', message: exitMessage(facts), startedMs, finishedMs };
}
