// Container states from the pod's status and from its shim, in one form.

import type { ContainerStatus, Pod, PodContainer, TaskResult } from '@/controller/adapters/kubernetes/pod-kinds';
import { isRecord } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import { parameterText } from '@/lib/model/template';
import { POD_ANNOTATION } from '../identity';
import { WAIT } from '../layout';
import { MESSAGE_PREFIX, type ShimReport, type ShimState } from '../shim-protocol';

/** The name of Argo's `wait` container when its pods have no init container. */
const SUPERVISOR = 'supervisor';

export interface ContainerFacts extends ShimState {
  readonly name: string;
  /** The kubelet's termination reason. */
  readonly reason?: string;
}

/** Keeps what an assessment reads: a controller may hold tens of thousands of pods. */
export function trimPod(pod: Stored<Pod>): Stored<Pod> {
  const { spec, status } = pod;
  const brief = ({ name, image, command, resources }: PodContainer): PodContainer => ({
    name,
    image,
    command: command?.slice(0, 2),
    resources,
  });
  const state = ({ name, ready, state, restartCount }: ContainerStatus): ContainerStatus => ({
    name,
    ready,
    state,
    restartCount,
  });
  return {
    metadata: pod.metadata,
    spec: {
      nodeName: spec.nodeName,
      activeDeadlineSeconds: spec.activeDeadlineSeconds,
      terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds,
      containers: spec.containers.map(brief),
    },
    status: status && {
      phase: status.phase,
      reason: status.reason,
      message: status.message,
      podIP: status.podIP,
      conditions: status.conditions?.filter(({ reason }) => reason),
      initContainerStatuses: status.initContainerStatuses?.map(state),
      containerStatuses: status.containerStatuses?.map(state),
    },
  };
}

export function isExecutor(name: string): boolean {
  return name === WAIT || name === SUPERVISOR;
}

/** False for a container that a webhook added: nothing ends it with the step, so it is not waited for. */
export function isManaged(container: PodContainer): boolean {
  return isExecutor(container.name) || shimOf(container) !== undefined || container.command?.[1] === 'emissary';
}

/** The path of our shim, in a container that it runs. */
export function shimOf({ command: [program, verb] = [] }: PodContainer): string | undefined {
  return program?.endsWith('shim') && (verb === 'run' || verb === 'wait') ? program : undefined;
}

export function isOver({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function statusOf(pod: Pod | undefined, container: string): ContainerStatus | undefined {
  const named = ({ name }: ContainerStatus): boolean => name === container;
  return pod?.status?.containerStatuses?.find(named) ?? pod?.status?.initContainerStatuses?.find(named);
}

/** From the task result, unless the last report came as a termination message. */
export function shimReportOf(pod: Pod | undefined, result: TaskResult | undefined): ShimReport | undefined {
  const reported = result && fromResult(result);
  return reported?.outputs ? reported : (fromMessage(pod) ?? reported);
}

function fromResult({ metadata, message, progress, outputs }: TaskResult): ShimReport {
  const containers = parseRecord<ShimReport['containers']>(metadata.annotations?.[POD_ANNOTATION.containers]);
  if (metadata.labels?.[LABEL.reportOutputsCompleted] !== 'true') return { containers, progress, hold: message };
  const parameters = listOf(outputs?.parameters).map(({ name, value }) => ({
    name,
    value: value == null ? undefined : parameterText(value),
  }));
  const artifacts = listOf(outputs?.artifacts);
  return {
    containers,
    progress,
    outputs: { parameters, artifacts, result: outputs?.result ?? undefined, trouble: message || undefined },
  };
}

function fromMessage(pod: Pod | undefined): ShimReport | undefined {
  const message = pod?.status?.containerStatuses
    ?.map(({ state }) => state?.terminated?.message)
    .findLast((text) => text?.startsWith(MESSAGE_PREFIX));
  return parseRecord<ShimReport>(message?.slice(MESSAGE_PREFIX.length));
}

/** The shim knows first and to the millisecond; only the kubelet knows of a kill. */
export function factsOf(name: string, pod: Pod | undefined, shim: ShimReport | undefined): ContainerFacts {
  const told = shim?.containers?.[name];
  const state = statusOf(pod, name)?.state;
  // The kubelet makes an exit up for a container that never ran, or that it has lost.
  const terminated = state?.terminated?.reason === 'ContainerStatusUnknown' ? undefined : state?.terminated;
  const ownMessage = terminated?.message?.startsWith(MESSAGE_PREFIX) ? undefined : terminated?.message?.trim();
  return {
    name,
    // A container of a set runs long before its command does.
    startedMs: told ? told.startedMs : timeMs((state?.running ?? terminated)?.startedAt),
    finishedMs: told?.finishedMs ?? timeMs(terminated?.finishedAt),
    exitCode: told?.exitCode ?? terminated?.exitCode,
    message: told?.message || ownMessage || undefined,
    reason: terminated?.reason,
    signalled: told?.signalled,
  };
}

/** The kubelet gives a container that never started the first second of 1970. */
function timeMs(timestamp: string | undefined): number | undefined {
  const ms = Date.parse(timestamp ?? '');
  return ms > 0 ? ms : undefined;
}

// A step can write its own result and termination message, so neither is trusted to have any shape.
export function parseRecord<T>(text: string | undefined): T | undefined {
  if (!text) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? (value as T) : undefined;
  } catch {
    return undefined;
  }
}

export function listOf<T>(value: readonly T[] | undefined): readonly T[] {
  return Array.isArray(value) ? (value.filter(isRecord) as T[]) : [];
}

/** A container died before its shim ran, so the pod's other shims would wait for it for ever. */
export function hasFailedStart(pod: Pod, result: TaskResult | undefined): boolean {
  if (isOver(pod)) return false;
  const known = shimReportOf(pod, result)?.containers;
  return (pod.status?.containerStatuses ?? []).some(({ name, state }) => {
    const { reason, startedAt = '', finishedAt = '' } = state?.terminated ?? {};
    const diedAtOnce =
      reason === 'OOMKilled' && !known?.[name] && Date.parse(finishedAt) - Date.parse(startedAt) <= 1000;
    return reason === 'StartError' || reason === 'ContainerCannotRun' || diedAtOnce;
  });
}
