// The life of one attempt's pod, as a pure state machine. attempts.ts feeds it events and carries out its effects.

import type { Attempt, Step, StepReport } from '@/controller/ports/runner';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import type { StepHold } from '@/lib/model/waits';
import { isNewer } from '../../kubernetes/list-watch';
import type { Pod, TaskResult } from '../../kubernetes/pod-kinds';
import { assess, type Expectations, expectationsOf, RESULT_HOLD } from './assess/assess';
import { hasFailedStart } from './assess/container-facts';
import { type DetailedHold, holdOf } from './assess/holds';

/** A pod that the watch has not shown is polled this often. */
const UNWATCHED_POLL_MS = 10_000;
/** Pods and results come by two watches, and either may be first. */
const RESULT_LAG_MS = 500;
/** Past its grace period, how long a node has to confirm that a pod has ended. */
const NODE_TIMEOUT_MS = 30_000;
const EVENT_READS: Backoff = { firstMs: 5000, maxMs: 30_000 };

export type Disposal = 'keep' | 'delete';

interface LaunchState {
  /** Held only while its pod is wanted and yet to be created. */
  readonly step?: Step;
  /** A create is on its way, so it is too early to look for the pod. */
  readonly inFlight?: boolean;
  /** A create got no answer, so the API server may yet carry it out. */
  readonly unanswered?: boolean;
  /** Why the pod could not be created so far. */
  readonly hold?: DetailedHold;
  /** Why it never will be. */
  readonly refusal?: string;
}

interface Timers {
  readonly locateAtMs?: number;
  readonly readEventsAtMs?: number;
  readonly eventReads?: number;
  readonly endingSinceMs?: number;
  readonly resultAwaitedSinceMs?: number;
}

export interface PodState {
  readonly attempt: Attempt;
  readonly expects: Expectations;
  readonly knownToExist: boolean;
  readonly launch: LaunchState;
  readonly pod?: Stored<Pod>;
  readonly isGone: boolean;
  readonly result?: TaskResult;
  /** The result was asked for by name, so the watch has nothing to add. */
  readonly resultSought: boolean;
  /** What the pod's events say that it waits for. */
  readonly hint?: StepHold;
  readonly isStopping: boolean;
  readonly endSent: boolean;
  readonly isOverdue: boolean;
  /** Its result is stored or unwanted. */
  readonly released?: Disposal;
  /** Nothing while it is not known whether there is a pod. A final report never changes. */
  readonly report?: StepReport;
  readonly timers: Timers;
}

export type LifecycleEvent =
  | { readonly type: 'start'; readonly step: Step }
  | { readonly type: 'release'; readonly disposal: Disposal }
  | {
      readonly type: 'launchFailed';
      readonly hold?: DetailedHold;
      readonly message: string;
      readonly unanswered: boolean;
    }
  /** A pod that the watch does not hold is polled. */
  | { readonly type: 'podSeen'; readonly pod: Stored<Pod>; readonly isWatched: boolean }
  | { readonly type: 'resultSeen' | 'resultSought'; readonly result?: TaskResult }
  | { readonly type: 'eventsRead'; readonly hint?: StepHold }
  /** `leftWatch`: it was deleted, or somebody changed its labels. */
  | {
      readonly type:
        | 'adopt'
        | 'stop'
        | 'creating'
        | 'created'
        | 'leftWatch'
        | 'podGone'
        | 'endSent'
        | 'overdue'
        | 'assess';
    };

export type EffectKind = 'release' | 'locate' | 'end' | 'seekResult' | 'readEvents' | 'giveUp';

export function initialState(attempt: Attempt): PodState {
  const expects = expectationsOf({ template: {}, captureResult: false });
  const flags = {
    knownToExist: false,
    isGone: false,
    resultSought: false,
    isStopping: false,
    endSent: false,
    isOverdue: false,
  };
  return { attempt, expects, launch: {}, timers: {}, ...flags };
}

export function transition(state: PodState, event: LifecycleEvent, nowMs: number): PodState {
  const { launch, timers } = state;
  switch (event.type) {
    case 'adopt':
      return { ...state, knownToExist: true };
    case 'start': {
      const { step } = event;
      const creates = !step.mustExist && mayBeCreated(state);
      return { ...state, expects: expectationsOf(step), launch: creates ? { ...launch, step } : launch };
    }
    case 'stop':
      return { ...cancelLaunch(state), isStopping: true };
    case 'release':
      return { ...cancelLaunch(state), released: event.disposal };
    case 'creating':
    case 'created':
      return { ...state, launch: { ...launch, inFlight: event.type === 'creating' } };
    case 'launchFailed': {
      const { hold, message } = event;
      const outcome = hold ? { hold } : !state.pod && { step: undefined, refusal: message };
      const unanswered = launch.unanswered || (launch.inFlight && event.unanswered);
      return { ...state, launch: { ...launch, ...outcome, inFlight: false, unanswered } };
    }
    case 'podSeen':
      return withPod(state, event.pod, event.isWatched ? undefined : nowMs + UNWATCHED_POLL_MS);
    case 'leftWatch':
      return { ...state, timers: { ...timers, locateAtMs: 0 } };
    case 'podGone':
      return { ...state, isGone: true };
    case 'resultSeen':
      return state.resultSought ? state : { ...state, result: event.result };
    case 'resultSought':
      return { ...state, result: event.result ?? state.result, resultSought: true };
    case 'eventsRead': {
      const { eventReads = 0 } = timers;
      const readEventsAtMs = nowMs + backoffMs(EVENT_READS, eventReads);
      return { ...state, hint: event.hint, timers: { ...timers, readEventsAtMs, eventReads: eventReads + 1 } };
    }
    case 'endSent':
      return { ...state, endSent: true };
    case 'overdue':
      return { ...state, isOverdue: true };
    case 'assess':
      return isFinal(state) ? state : withReport(state, nowMs);
  }
}

/** The earliest, and of several that are due the first in this order. */
export function nextEffect(state: PodState): { readonly kind: EffectKind; readonly atMs: number } | undefined {
  const { launch, pod, isGone, timers } = state;
  if (launch.inFlight || launch.step) return undefined;
  if (!pod && !isGone && !isFinal(state)) return { kind: 'locate', atMs: 0 };
  if (state.released) return { kind: 'release', atMs: 0 };
  if (isFinal(state)) return undefined;
  const mustEnd = state.isStopping || (pod && hasFailedStart(pod, state.result));
  const graceMs = (pod?.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * 1000;
  const isUnexplained = state.report?.phase === 'Pending' && pod && !holdOf(pod);
  const times: readonly [EffectKind, number | undefined][] = [
    ['end', mustEnd && !state.endSent && !isGone ? 0 : undefined],
    ['locate', isGone ? undefined : timers.locateAtMs],
    ['seekResult', state.resultSought ? undefined : later(timers.resultAwaitedSinceMs, RESULT_LAG_MS)],
    ['giveUp', state.isOverdue ? undefined : later(timers.endingSinceMs, graceMs + NODE_TIMEOUT_MS)],
    ['readEvents', isUnexplained ? timers.readEventsAtMs : undefined],
  ];
  return times
    .flatMap(([kind, atMs]) => (atMs === undefined ? [] : [{ kind, atMs }]))
    .sort((a, b) => a.atMs - b.atMs)[0];
}

export function isFinal({ report }: PodState): boolean {
  return report !== undefined && hasEnded(report.phase);
}

/** A result with no pod shows that there was one. */
function mayBeCreated(state: PodState): boolean {
  const { launch, pod, result, isGone, isStopping, released } = state;
  return !(launch.step || launch.inFlight || pod || result || isGone || isStopping || released || isFinal(state));
}

/** If no pod can have been created, there is none to look for. */
function cancelLaunch(state: PodState): PodState {
  const { step, ...launch } = state.launch;
  return { ...state, launch, isGone: state.isGone || (step !== undefined && !launch.inFlight && !launch.unanswered) };
}

function withPod(state: PodState, seen: Stored<Pod>, locateAtMs: number | undefined): PodState {
  const known = state.pod;
  if (known && known.metadata.uid !== seen.metadata.uid) return { ...state, isGone: true };
  return {
    ...state,
    pod: !known || isNewer(seen.metadata.resourceVersion, known.metadata.resourceVersion) ? seen : known,
    isGone: known !== undefined && state.isGone,
    launch: { ...state.launch, step: undefined },
    timers: { ...state.timers, locateAtMs },
  };
}

function withReport(state: PodState, nowMs: number): PodState {
  const { attempt, pod, launch } = state;
  const noPod = { attempt, exists: false, runtime: 'pod' } as const;
  if (launch.refusal) return { ...state, report: { ...noPod, phase: 'Error', message: launch.refusal } };
  if (!pod && !state.isGone) {
    const { hold } = launch;
    return { ...state, report: hold && { ...noPod, phase: 'Pending', hold, message: hold.detail } };
  }
  const report = assess(state);
  const timers = { ...state.timers };
  if (state.isStopping || pod?.metadata.deletionTimestamp) timers.endingSinceMs ??= nowMs;
  if (report.hold === RESULT_HOLD) timers.resultAwaitedSinceMs ??= nowMs;
  if (pod?.spec.nodeName) timers.readEventsAtMs ??= nowMs + EVENT_READS.firstMs;
  return { ...state, report, timers };
}

function later(ms: number | undefined, byMs: number): number | undefined {
  return ms === undefined ? undefined : ms + byMs;
}
