// The real engine and lock table, with a script in place of the runner and of people, on a virtual clock.
import { resume, set, stop, terminate } from '@/controller/engine/actions';
import { decide } from '@/controller/engine/decide';
import { type Change, type Decision, referenceKey } from '@/controller/engine/types';
import { earliest } from '@/controller/engine/waiting';
import type { Attempt, Step } from '@/controller/ports/runner';
import { LockTable } from '@/controller/reconcilers/workflow/lock-table';
import { getOrInsert } from '@/lib/base/maps';
import { isHeadwayError } from '@/lib/model/errors';
import type { ShutdownStrategy } from '@/lib/model/manifest';
import { isSettled, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, type Run, type RunPatch } from '@/lib/model/run';
import { DAY_MS } from '@/lib/model/time';
import type { LockRef, LockState } from '@/lib/model/waits';
import type { Reply } from '@/lib/model/workflow-test';
import { Objects } from './objects';
import { checkFit, decisionOf, durationMsOf, type Result, resultOf, UnfitReply } from './replies';
import { SharedPasses } from './shared-passes';
import type { Subject } from './subject';
import { Timetable } from './timetable';

const DEFAULT_START_MS = Date.parse('2026-01-01T00:00:00Z');
const READY: Result = { phase: 'Running', ready: true, ip: '10.0.0.1' };
const HOST = 'node-1';
const KILLED: Reply = { exitCode: 143 };
/** A hook that reads the clock has the engine woken for ever. With nothing else to come, it gets this long. */
const CLOCK_HOOK_PATIENCE_MS = 7 * DAY_MS;

export interface Script {
  /** Asked once for each step and suspend step that starts. Without a reply, it succeeds at once. */
  replyTo(run: Run, node: RunNode, step?: Step): Reply | undefined;
  /** Whether somebody stops the run while this step is under way. */
  stopsAt?(run: Run, node: RunNode): boolean;
  /** Gives a step's final result, a daemon's readiness, or nothing if `limitMs` of real time pass first. */
  runForReal?(step: Step, reply: Reply, limitMs: number | undefined): Promise<Result | undefined>;
  readonly startMs?: number;
  readonly shutdowns?: readonly { readonly afterMs: number; readonly strategy: ShutdownStrategy }[];
  /** The play is given up when a step needs more attempts than this. */
  readonly maxAttempts: number;
  /** It is also given up when the run has more nodes than this. */
  readonly maxNodes?: number;
}

/** What the ended run no longer tells of a node. Turns order what happens at one moment. */
export interface Trace {
  step?: Step;
  startedTurn?: number;
  settledTurn?: number;
  locks?: readonly LockRef[];
  awaitedPerson?: boolean;
}

export interface Played {
  /** It has ended, or nothing more can happen to it. */
  readonly run: Run;
  readonly nowMs: number;
  readonly elapsedMs: number;
  /** By node, and with `TOP` for the run. */
  readonly traces: ReadonlyMap<NodeId, Trace>;
  readonly locks: readonly LockState[];
  readonly limitOf: (lock: LockRef) => number;
  /** The Retry node on which the play was given up. */
  readonly endless?: RunNode;
}

/** Rejects with an `UnfitReply` if the script gives one. */
export function play(subject: Subject, script: Script): Promise<Played> {
  return new Player(subject, script).play();
}

/** Why the engine did not take the run up, if it did not. */
export function refusalOf({ status, nodes }: Run): string | undefined {
  const isRefused = hasEnded(status.phase) && nodes.size === 0 && !status.halt;
  return isRefused ? (status.message ?? status.phase) : undefined;
}

class Player {
  private run: Run;
  private readonly shared: SharedPasses;
  private readonly time: Timetable;
  private readonly objects: Objects;
  private readonly locks = new LockTable((lock) => this.objects.limitOf(lock));
  private readonly traces = new Map<NodeId, Trace>();
  /** For each step under way, what cancels its end. */
  private readonly cancels = new Map<NodeId, () => void>();
  private changes: Change[] = [{ kind: 'resumed' }];
  private turn = 0;
  private lastChangeMs: number;
  private endless: RunNode | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly script: Script,
  ) {
    const { startMs = DEFAULT_START_MS, shutdowns = [] } = script;
    this.shared = SharedPasses.of(subject);
    this.run = this.shared.firstRun(startMs);
    this.time = new Timetable(startMs);
    this.lastChangeMs = startMs;
    this.objects = new Objects(subject);
    for (const { afterMs, strategy } of shutdowns) this.time.after(afterMs, () => this.shutDown(strategy));
  }

  async play(): Promise<Played> {
    const startMs = this.time.nowMs;
    const { maxNodes = Number.POSITIVE_INFINITY } = this.script;
    for (;;) {
      const { wakeAtMs } = await this.pass();
      if (hasEnded(this.run.status.phase) || this.endless || this.run.nodes.size > maxNodes) break;
      // A run that starts suspended waits for a person, like a suspend step with no stub.
      if (this.run.spec.suspend) this.act(resume(this.run, {}, this.time.nowMs));
      if (this.changes.length > 0) continue;
      const nextMs = this.nextMs(wakeAtMs);
      if (nextMs === undefined) break;
      this.time.advanceTo(nextMs);
    }
    const { run, traces, endless, lastChangeMs: nowMs } = this;
    const limitOf = (lock: LockRef): number => this.objects.limitOf(lock).limit;
    return { run, nowMs, elapsedMs: nowMs - startMs, traces, locks: this.locks.states(), limitOf, endless };
  }

  private nextMs(wakeAtMs: number | undefined): number | undefined {
    const { nextMs } = this.time;
    if (nextMs !== undefined || wakeAtMs === undefined) return earliest([nextMs, wakeAtMs]);
    const { nodes, status } = this.run;
    const hasTimer = !nodes.group('timed').isEmpty() || status.waits?.some(({ untilMs }) => untilMs !== undefined);
    return hasTimer || wakeAtMs - this.lastChangeMs < CLOCK_HOOK_PATIENCE_MS ? wakeAtMs : undefined;
  }

  private decide(): Decision {
    const { references } = this.objects;
    for (;;) {
      const decision = decide(this.run, this.changes, this.time.nowMs, { settings: this.subject.settings, references });
      if (decision.missing.length === 0) return decision;
      for (const reference of decision.missing) references.set(referenceKey(reference), null);
    }
  }

  private async pass(): Promise<Decision> {
    const decision = this.shared.decision(this.run, this.changes, this.time.nowMs, () => this.decide());
    this.changes = [];
    for (const memo of decision.memos) this.objects.remember(memo);
    this.store(decision.patch);
    for (const effect of decision.effects) {
      if (effect.kind === 'start') await this.start(effect.step);
      if (effect.kind === 'stop') this.kill(effect.attempt);
    }
    this.locks.grant();
    for (const nodeId of this.locks.grantedTo(keyText(this.run.metadata)))
      this.changes.push({ kind: 'granted', nodeId });
    return decision;
  }

  private store(patch: RunPatch): void {
    if (isEmptyPatch(patch)) return;
    this.run = patch.after;
    this.turn += 1;
    this.lastChangeMs = this.time.nowMs;
    this.locks.sync(keyText(this.run.metadata), this.run, patch.changedIds);
    this.traceOf(TOP).locks ??= this.run.status.claim?.locks;
    for (const node of this.run.nodes.pick(patch.changedIds)) {
      const trace = this.traceOf(node.id);
      trace.locks ??= node.claim?.locks;
      if (isSettled(node)) trace.settledTurn ??= this.turn;
      if (hasEnded(node.phase)) this.cancels.get(node.id)?.();
      if (node.role === 'attempt' && node.index >= this.script.maxAttempts)
        this.endless = this.run.nodes.get(node.parentId);
      if (node.type === 'Suspend' && node.phase === 'Running' && !trace.startedTurn) this.awaitPerson(node, trace);
    }
  }

  private traceOf(id: NodeId): Trace {
    return getOrInsert(this.traces, id, () => ({}));
  }

  private act(patch: RunPatch): void {
    this.store(patch);
    this.changes.push({ kind: 'resumed' });
  }

  private shutDown(strategy: ShutdownStrategy): void {
    this.act(strategy === 'Stop' ? stop(this.run, {}, this.time.nowMs) : terminate(this.run));
  }

  /** Nothing for a step that is to be stopped, which therefore never ends by itself. */
  private begin(node: RunNode, step?: Step): { reply?: Reply } | undefined {
    Object.assign(this.traceOf(node.id), { step, startedTurn: this.turn });
    const reply = this.script.replyTo(this.run, node, step);
    if (reply) checkFit(reply, node, step);
    if (!this.script.stopsAt?.(this.run, node)) return { reply };
    this.time.after(0, () => this.shutDown('Stop'));
    return undefined;
  }

  private awaitPerson(node: RunNode, trace: Trace): void {
    trace.awaitedPerson = node.waits?.some(({ kind }) => kind === 'person');
    const begun = this.begin(node);
    if (!begun || (!begun.reply && !trace.awaitedPerson)) return;
    const { reply = {} } = begun;
    const decideOnIt = (): void => {
      try {
        this.act(set(this.run, decisionOf(node, reply), this.time.nowMs));
      } catch (error) {
        throw isHeadwayError(error) ? new UnfitReply(reply, ['parameters'], error.message) : error;
      }
    };
    this.cancels.set(node.id, this.time.after(durationMsOf(reply), decideOnIt));
  }

  private async start(step: Step): Promise<void> {
    const { attempt } = step;
    const node = this.run.nodes.get(attempt.nodeId);
    // After a person's action the engine repeats the start of every live step.
    if (!node || this.traceOf(node.id).step) return;
    const begun = this.begin(node, step);
    const { reply = {} } = begun ?? {};
    const durationMs = durationMsOf(reply);
    const result = begun && (await this.resultOf(step, reply));
    const isToDie = step.template.daemon && result && hasEnded(result.phase);
    if (durationMs > 0 || !result) this.report(attempt, isToDie ? READY : { phase: 'Running' });
    if (result)
      this.cancels.set(
        node.id,
        this.time.after(durationMs, () => this.report(attempt, result)),
      );
  }

  private async resultOf(step: Step, reply: Reply): Promise<Result | undefined> {
    const { deadlineMs, template } = step;
    if (reply.real) return this.script.runForReal?.(step, reply, deadlineMs && deadlineMs - this.time.nowMs);
    const serves = template.daemon && reply.exitCode === undefined && reply.error === undefined;
    return serves ? READY : resultOf(step, reply);
  }

  private kill(attempt: Attempt): void {
    const { step } = this.traceOf(attempt.nodeId);
    this.cancels.get(attempt.nodeId)?.();
    this.report(attempt, step ? resultOf(step, KILLED) : { phase: 'Failed' });
  }

  private report(attempt: Attempt, result: Result): void {
    this.changes.push({ kind: 'report', report: { host: HOST, ...result, attempt, exists: true } });
  }
}
