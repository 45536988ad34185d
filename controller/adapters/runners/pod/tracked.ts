// What the runner remembers of one attempt, and which call to the API server that asks for next.

import type { CancelTimer } from '@/controller/base/clock';
import type { Attempt, Step, StepReport } from '@/controller/ports/runner';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import type { StepHold } from '@/lib/model/waits';
import { isNewer } from '../../kubernetes/list-watch';
import type { Pod, TaskResult } from '../../kubernetes/pod-kinds';
import { assess, type Expectations, expectationsOf, RESULT_HOLD } from './assess/assess';
import { isOver, shimReportOf } from './assess/evidence';
import { type DetailedHold, holdOf } from './assess/holds';

/** A pod that the watch has not shown is asked after this often. */
const UNWATCHED_POLL_MS = 10_000;
/** Pods and results come by two watches, and either may be first. */
const RESULT_LAG_MS = 500;
/** Past its grace period, how long a node has to confirm that a pod has ended. */
const NODE_PATIENCE_MS = 30_000;
const HINTS: Backoff = { firstMs: 5000, maxMs: 30_000 };

export type ChoreKind = 'release' | 'locate' | 'end' | 'seekResult' | 'readEvents' | 'giveUp';

export type Fate = 'keep' | 'delete';

interface Chore {
  readonly kind: ChoreKind;
  readonly atMs: number;
}

export class Tracked {
  expects: Expectations = expectationsOf({ template: {}, captureResult: false });
  /** Held only while its pod is yet to be created. */
  step?: Step;
  /** A create is on its way, so it is too early to look for the pod. */
  isLaunching = false;
  /** A create failed in a way that leaves open whether the API server may yet carry it out. */
  mayTurnUp = false;
  /** Why the pod could not be created so far. */
  launchHold?: DetailedHold;
  knownToExist = false;
  pod?: Stored<Pod>;
  result?: TaskResult;
  isGone = false;
  resultSought = false;
  isStopping = false;
  endSent = false;
  isOverdue = false;
  /** Its result is stored or unwanted, so its pod is to be let go, or deleted. */
  released?: Fate;
  report?: StepReport;
  /** Set while its report waits to be made. */
  cancelAnnouncement?: CancelTimer;

  private refusal?: string;
  private hint?: StepHold;
  private hintsRead = 0;
  private hintAtMs?: number;
  private locateAtMs?: number;
  private endingSinceMs?: number;
  private resultAwaitedSinceMs?: number;

  constructor(readonly attempt: Attempt) {}

  get hasEnded(): boolean {
    return this.report !== undefined && hasEnded(this.report.phase);
  }

  /** A result with no pod shows that there was one. */
  get mayBeCreated(): boolean {
    const isBegun = this.step !== undefined || this.isLaunching || this.pod !== undefined || this.result !== undefined;
    return !isBegun && !this.isGone && !this.isStopping && !this.released && !this.hasEnded;
  }

  /** Its pod is no longer wanted. If none can have been created, there is none to look for. */
  cancelLaunch(): void {
    if (this.step && !this.isLaunching && !this.mayTurnUp) this.isGone = true;
    this.step = undefined;
  }

  /** Its pod will never be created. */
  refuse(message: string): void {
    if (this.pod) return;
    this.step = undefined;
    this.refusal = message;
  }

  /** `isWatched`: the watch will tell of its changes. Otherwise it is polled. */
  see(pod: Stored<Pod>, isWatched: boolean, nowMs: number): void {
    if (this.pod && this.pod.metadata.uid !== pod.metadata.uid) {
      this.isGone = true;
      return;
    }
    if (!this.pod) this.isGone = false;
    if (!this.pod || isNewer(pod.metadata.resourceVersion, this.pod.metadata.resourceVersion)) this.pod = pod;
    this.step = undefined;
    this.locateAtMs = isWatched ? undefined : nowMs + UNWATCHED_POLL_MS;
  }

  /** The watch has lost it: it was deleted, or somebody changed its labels. */
  doubt(): void {
    this.locateAtMs = 0;
  }

  takeHint(hint: StepHold | undefined, nowMs: number): void {
    this.hint = hint;
    this.hintAtMs = nowMs + backoffMs(HINTS, this.hintsRead++);
  }

  /** Nothing while it is not known whether there is a pod. A final report never changes. */
  assess(nowMs: number): StepReport | undefined {
    if (this.hasEnded) return this.report;
    const { attempt, expects, pod, result, isGone, resultSought, isStopping, isOverdue, hint, launchHold } = this;
    if (this.refusal) return { attempt, phase: 'Error', exists: false, runtime: 'pod', message: this.refusal };
    if (!pod && !isGone) {
      const message = launchHold?.detail;
      return launchHold && { attempt, phase: 'Pending', exists: false, runtime: 'pod', hold: launchHold, message };
    }
    const report = assess({ attempt, expects, pod, result, isGone, resultSought, isStopping, isOverdue, hint });
    if (isStopping || pod?.metadata.deletionTimestamp) this.endingSinceMs ??= nowMs;
    if (report.hold === RESULT_HOLD) this.resultAwaitedSinceMs ??= nowMs;
    if (pod?.spec.nodeName) this.hintAtMs ??= nowMs + HINTS.firstMs;
    return report;
  }

  /** The earliest, and of several that are due the first in this order. */
  nextChore(): Chore | undefined {
    if (this.isLaunching || this.step) return undefined;
    const isUnknown = !this.pod && !this.isGone;
    if (isUnknown && !this.hasEnded) return { kind: 'locate', atMs: 0 };
    if (this.released) return { kind: 'release', atMs: 0 };
    if (this.hasEnded) return undefined;
    const times: readonly [ChoreKind, number | undefined][] = [
      ['end', !this.endSent && !this.isGone && (this.isStopping || this.hasStillborn()) ? 0 : undefined],
      ['locate', this.isGone ? undefined : this.locateAtMs],
      ['seekResult', this.resultSought ? undefined : later(this.resultAwaitedSinceMs, RESULT_LAG_MS)],
      ['giveUp', this.isOverdue ? undefined : later(this.endingSinceMs, this.graceMs() + NODE_PATIENCE_MS)],
      ['readEvents', this.isUnexplained() ? this.hintAtMs : undefined],
    ];
    return times
      .flatMap(([kind, atMs]) => (atMs === undefined ? [] : [{ kind, atMs }]))
      .sort((a, b) => a.atMs - b.atMs)[0];
  }

  private graceMs(): number {
    return (this.pod?.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * 1000;
  }

  private isUnexplained(): boolean {
    return this.report?.phase === 'Pending' && this.pod !== undefined && holdOf(this.pod) === undefined;
  }

  /** A container whose shim never ran, and for which the pod's other shims would wait for ever. */
  private hasStillborn(): boolean {
    if (!this.pod || isOver(this.pod)) return false;
    const known = shimReportOf(this.pod, this.result)?.containers;
    return (this.pod.status?.containerStatuses ?? []).some(({ name, state }) => {
      const { reason, startedAt, finishedAt } = state?.terminated ?? {};
      const diedAtBirth = reason === 'OOMKilled' && !known?.[name] && secondsBetween(startedAt, finishedAt) <= 1;
      return reason === 'StartError' || reason === 'ContainerCannotRun' || diedAtBirth;
    });
  }
}

function later(ms: number | undefined, byMs: number): number | undefined {
  return ms === undefined ? undefined : ms + byMs;
}

function secondsBetween(from = '', to = ''): number {
  return (Date.parse(to) - Date.parse(from)) / 1000;
}
