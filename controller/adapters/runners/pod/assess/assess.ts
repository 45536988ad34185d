// Turns what has been seen of a pod into a report. Pure.

import type { Pod, TaskResult } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Attempt, Step, StepReport } from '@/controller/ports/runner';
import { ANNOTATION } from '@/lib/model/labels';
import { parseProgress } from '@/lib/model/progress';
import type { Outputs, Parameter } from '@/lib/model/template';
import type { StepHold } from '@/lib/model/waits';
import { resourcesDurationOf } from '../../resources-duration';
import { mainNamesOf } from '../build/containers';
import { comesFromPod } from '../build/shim-spec';
import { givesAnswer } from '../helper/answer';
import { INIT, MAIN } from '../layout';
import { EXIT_KILLED, type ShimReport } from '../shim-protocol';
import { answerOf, crashingPluginOf, pluginHoldOf } from './answers';
import {
  type ContainerFacts,
  factsOf,
  isExecutor,
  isManaged,
  isOver,
  listOf,
  shimReportOf,
  statusOf,
} from './container-facts';
import { explain, holdOf } from './holds';
import {
  companionFailureOf,
  disruptionOf,
  failedInitOf,
  initFailureOf,
  mainFailureOf,
  memberReport,
  type PodVerdict,
} from './verdict';

export const RESULT_HOLD: StepHold = { kind: 'outputs', detail: 'The pod has ended, and its result is on its way' };
const LOST_RESULT =
  'the pod ended without reporting its outputs; its service account must be able to create and patch workflowtaskresults';

/** The little of a step that must be remembered once its pod exists. */
export interface Expectations {
  readonly mains: readonly string[];
  readonly isSet: boolean;
  readonly isDaemon: boolean;
  readonly isPlugin: boolean;
  readonly loadsInputs: boolean;
  readonly parameters: readonly Parameter[];
  /** Our helper says how the step ended. */
  readonly answers: boolean;
  /** The pod's status alone does not say all that is needed. */
  readonly needsResult: boolean;
}

export interface Observation {
  readonly attempt: Attempt;
  readonly expects: Expectations;
  /** As last seen. */
  readonly pod?: Pod;
  readonly result?: TaskResult;
  readonly isGone?: boolean;
  /** The API server was asked for the result after the pod had ended, so no other will come. */
  readonly resultSought?: boolean;
  readonly isStopping?: boolean;
  /** It was told to end, and its node has not confirmed that in time. */
  readonly isOverdue?: boolean;
  /** From the pod's events. */
  readonly hint?: StepHold;
}

interface Situation extends Observation {
  readonly shim?: ShimReport;
  readonly isDeleted: boolean;
  readonly mains: readonly ContainerFacts[];
  readonly companions: readonly ContainerFacts[];
}

export function expectationsOf({ template, captureResult }: Pick<Step, 'template' | 'captureResult'>): Expectations {
  const parameters = template.outputs?.parameters ?? [];
  return {
    mains: mainNamesOf(template),
    isSet: template.containerSet != null,
    isDaemon: template.daemon === true,
    isPlugin: template.plugin != null,
    loadsInputs: Boolean(template.inputs?.artifacts?.length),
    parameters,
    answers: givesAnswer(template),
    needsResult:
      givesAnswer(template) ||
      captureResult ||
      parameters.some(comesFromPod) ||
      Boolean(template.outputs?.artifacts?.length),
  };
}

export function assess(seen: Observation): StepReport {
  const now = situationOf(seen);
  const { attempt, expects, pod, shim, mains } = now;
  const hasEnded = isOverByShim(now) || isOverByCluster(now);
  const awaitsResult = hasEnded && expectsResult(now) && !shim?.outputs && !seen.resultSought;
  const verdict =
    hasEnded && !awaitsResult
      ? verdictOf(now)
      : (badImageOf(now) ?? (expects.isPlugin ? crashingPluginOf(now.pod) : undefined));
  const startedMs = mains.flatMap((each) => each.startedMs ?? []);
  const facts = {
    attempt,
    exists: pod !== undefined,
    runtime: 'pod',
    image: pod?.spec.containers.find(({ name }) => name === MAIN)?.image,
    host: pod?.spec.nodeName,
    ip: expects.isDaemon ? pod?.status?.podIP : undefined,
    runningMs: startedMs.length > 0 ? Math.min(...startedMs) : undefined,
    progress: parseProgress(String(shim?.progress || pod?.metadata.annotations?.[ANNOTATION.progress])),
    containers: expects.isSet
      ? Object.fromEntries(mains.map((member) => [member.name, memberReport(member, verdict)]))
      : undefined,
  } as const;
  if (verdict) {
    const ending = endingOf(now);
    // `main`'s exit code says nothing of a plugin.
    const answer = expects.answers ? answerOf(shim, expects.isPlugin ? undefined : ending.outputs) : undefined;
    return { ...facts, ...verdict, ...ending, ...answer };
  }
  if (awaitsResult) return { ...facts, phase: 'Running', hold: RESULT_HOLD };
  return { ...facts, ...standingOf(now) };
}

function situationOf(seen: Observation): Situation {
  const { pod, expects } = seen;
  const shim = shimReportOf(pod, seen.result);
  const managed = pod?.spec.containers.filter(isManaged).map(({ name }) => name) ?? [];
  // A step that is stopped or released after a restart comes without its template, and may be a set.
  const isForeseen = managed.length === 0 || expects.mains.some((name) => managed.includes(name));
  const mains = isForeseen ? expects.mains : managed.filter((name) => !isExecutor(name));
  return {
    ...seen,
    shim,
    isDeleted: seen.isGone === true || pod?.metadata.deletionTimestamp !== undefined,
    mains: mains.map((name) => factsOf(name, pod, shim)),
    companions: managed.filter((name) => !mains.includes(name)).map((name) => factsOf(name, pod, shim)),
  };
}

/** A pod with a `wait` container may have logs to archive, of which the step knows nothing. */
function expectsResult({ pod, expects, companions, mains }: Situation): boolean {
  const hasWaiter = companions.some(({ name }) => isExecutor(name));
  const hasRun = pod?.status?.phase === 'Succeeded' || mains.some(({ startedMs }) => startedMs);
  return (expects.needsResult || hasWaiter) && hasRun;
}

/** The commands exited by themselves and everything is reported, so nothing that happens to the pod can change the result. */
function ranUndisturbed({ shim, mains }: Situation): boolean {
  if (!shim?.outputs || !shim.containers) return false;
  const { containers } = shim;
  return mains.every(
    ({ name, exitCode, signalled }) => containers[name] && exitCode !== EXIT_KILLED && signalled !== true,
  );
}

/** Only the kubelet knows why a command was killed, unless we stopped it ourselves. */
function isOverByShim(now: Situation): boolean {
  const isComplete = now.shim?.outputs !== undefined && now.shim.containers !== undefined;
  return ranUndisturbed(now) || (isComplete && (now.isStopping === true || now.isDeleted));
}

function isOverByCluster({ pod, isGone, isOverdue, isDeleted, mains, companions }: Situation): boolean {
  if (!pod || isGone || isOverdue || isOver(pod) || (isDeleted && !pod.spec.nodeName)) return true;
  return [...mains, ...companions].every(({ name }) => statusOf(pod, name)?.state?.terminated);
}

function verdictOf(now: Situation): PodVerdict {
  const { pod, shim, mains, companions } = now;
  const isCutShort = mains.some(({ exitCode, signalled }) => signalled || exitCode !== 0);
  const hasSucceeded = pod?.status?.phase === 'Succeeded' && !mains.some(({ signalled }) => signalled);
  const stillborn = mains.filter(({ reason }) => reason === 'StartError');
  const isDisrupted = !ranUndisturbed(now) && !hasSucceeded && !now.isStopping && (isCutShort || !shim?.outputs);
  const failure =
    mainFailureOf(stillborn) ??
    (isDisrupted ? disruptionOf(pod, now.isDeleted) : undefined) ??
    (now.isStopping || mains.some(({ startedMs }) => startedMs) ? undefined : initFailureOf(pod)) ??
    mainFailureOf(mains) ??
    (hasSucceeded ? undefined : unfinishedOf(now)) ??
    companionFailureOf(companions);
  if (failure) return failure;
  if (shim?.outputs?.trouble) return { phase: 'Error', message: String(shim.outputs.trouble) };
  return now.expects.needsResult && !shim?.outputs ? { phase: 'Error', message: LOST_RESULT } : { phase: 'Succeeded' };
}

function unfinishedOf({ pod, mains, isOverdue, isStopping }: Situation): PodVerdict | undefined {
  const unfinished = mains.find(({ exitCode }) => exitCode === undefined);
  if (!unfinished) return undefined;
  if (isOverdue)
    return { phase: 'Error', message: `node ${pod?.spec.nodeName} did not confirm that the pod has ended` };
  return {
    phase: 'Failed',
    message: `the pod ${isStopping ? 'was stopped' : 'ended'} before ${unfinished.name} could finish`,
  };
}

/** An invalid image name is permanent, so the step does not wait. */
function badImageOf({ pod, mains, companions }: Situation): PodVerdict | undefined {
  const statuses = [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])];
  const waiting = statuses.find(({ state }) => state?.waiting?.reason === 'InvalidImageName')?.state?.waiting;
  const isAlive = [...mains, ...companions].some(
    ({ name, startedMs, exitCode }) => !isExecutor(name) && startedMs !== undefined && exitCode === undefined,
  );
  return waiting && !isAlive ? { phase: 'Error', message: explain(waiting) } : undefined;
}

function endingOf(now: Situation): Pick<StepReport, 'outputs' | 'finishedMs' | 'resourcesDuration'> {
  const all = [...now.mains, ...now.companions];
  const finishedMs = all.flatMap((each) => each.finishedMs ?? []);
  return {
    outputs: outputsOf(now),
    finishedMs: finishedMs.length > 0 ? Math.max(...finishedMs) : undefined,
    resourcesDuration: resourcesDurationOf(now.pod?.spec.containers ?? [], all),
  };
}

function outputsOf({ shim, expects, mains, pod }: Situation): Outputs | undefined {
  const values = new Map(listOf(shim?.outputs?.parameters).map(({ name, value }) => [name, value]));
  const parameters = expects.parameters
    .map((parameter) => (comesFromPod(parameter) ? { ...parameter, value: values.get(parameter.name) } : parameter))
    .filter(({ value }) => value !== undefined);
  const artifacts = listOf(shim?.outputs?.artifacts);
  const main = mains.find(({ name }) => name === MAIN);
  const exitCode = main && (main.exitCode ?? (pod?.status?.phase === 'Succeeded' ? 0 : failedInitOf(pod)?.exitCode));
  const outputs = {
    ...(parameters.length > 0 && { parameters }),
    ...(artifacts.length > 0 && { artifacts }),
    ...(typeof shim?.outputs?.result === 'string' && { result: shim.outputs.result }),
    ...(exitCode !== undefined && { exitCode: String(exitCode) }),
  };
  return Object.keys(outputs).length > 0 ? outputs : undefined;
}

function standingOf(now: Situation): Pick<StepReport, 'phase' | 'ready' | 'hold' | 'message'> {
  const { pod, expects, mains } = now;
  const hold = (expects.isPlugin ? pluginHoldOf(pod, now.shim) : undefined) ?? (pod && holdOf(pod));
  if (pod?.status?.phase !== 'Running' && !mains.some(({ startedMs }) => startedMs)) {
    const why = hold ?? initHoldOf(now) ?? now.hint;
    return { phase: 'Pending', hold: why, message: why && 'detail' in why ? why.detail : undefined };
  }
  if (hold) return { phase: 'Running', hold, message: hold.detail };
  const haveExited = mains.every(({ exitCode }) => exitCode !== undefined);
  if (!expects.isDaemon || haveExited) return { phase: 'Running', hold: haveExited ? savingHoldOf(now) : undefined };
  const statuses = pod?.status?.containerStatuses ?? [];
  const unready = statuses.find(({ ready }) => !ready)?.name ?? (pod?.status?.podIP && statuses.length ? '' : MAIN);
  if (!unready) return { phase: 'Running', ready: true };
  return { phase: 'Running', hold: { kind: 'readiness', detail: `Container ${unready} is not ready` } };
}

function initHoldOf({ pod, expects }: Situation): StepHold | undefined {
  // Its plugins are among the init containers, and go on running.
  if (expects.isPlugin) return undefined;
  const running = pod?.status?.initContainerStatuses?.findLast(({ state }) => state?.running)?.name;
  if (running === INIT) return expects.loadsInputs ? { kind: 'inputs', detail: 'Loading input artifacts' } : undefined;
  return running ? { kind: 'inputs', detail: `Init container ${running} is running` } : undefined;
}

function savingHoldOf({ companions, shim }: Situation): StepHold | undefined {
  if (companions.length === 0 || shim?.outputs) return undefined;
  const sidecar = companions.find(({ name, exitCode }) => !isExecutor(name) && exitCode === undefined);
  return { kind: 'outputs', detail: sidecar ? `Sidecar ${sidecar.name} has yet to end` : 'Saving outputs' };
}
