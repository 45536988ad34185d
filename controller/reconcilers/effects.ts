import type { Effect } from '@/controller/engine/types';
import { Loop, type LoopOptions, type PassRecord } from '@/controller/loop/loop';
import { attemptKey, type StepReport, type StepRunner } from '@/controller/ports/runner';
import { getOrInsert } from '@/lib/base/maps';

/** An attempt's effects only occur in this order, so a later one replaces a pending earlier one. */
const ORDER: readonly Effect['kind'][] = ['start', 'stop', 'release'];

/** One run has no more than this many in the queue, so that another's do not wait behind thousands. */
const QUEUED_PER_RUN = 64;

/** The keys of one run whose effects have not been begun. */
interface Line {
  readonly queued: Set<string>;
  /** In order, each with whether it skips its backoff. */
  readonly behind: Map<string, boolean>;
}

/**
 * A work queue of effects, separate from the reconcile passes. It runs one at a time for each attempt, and retries
 * until it succeeds.
 */
export class Effects {
  private readonly pending = new Map<string, Effect>();
  /** By the run's uid. */
  private readonly lines = new Map<string, Line>();
  private readonly uidsOfQueued = new Map<string, string>();
  private readonly loop: Loop;

  constructor(
    private readonly runner: StepRunner,
    options: LoopOptions,
    private readonly report: (report: StepReport) => void,
  ) {
    const onPass = (record: PassRecord): void => {
      this.reportStartFailure(record);
      options.onPass?.(record);
    };
    const reconcile = async (key: string): Promise<{ worked: boolean }> => ({ worked: await this.execute(key) });
    this.loop = new Loop({ name: 'steps', keys: async () => [], reconcile }, { ...options, sweepMs: 0, onPass });
  }

  get depth(): number {
    return this.pending.size;
  }

  start(): Promise<void> {
    return this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  add(effect: Effect): void {
    const key = attemptKey(effect.attempt);
    const earlier = this.pending.get(key);
    if (earlier && ORDER.indexOf(earlier.kind) > ORDER.indexOf(effect.kind)) return;
    this.pending.set(key, effect);
    const { uid } = effect.attempt.run;
    const line = getOrInsert(this.lines, uid, () => ({ queued: new Set<string>(), behind: new Map() }));
    const skipBackoff = earlier?.kind !== effect.kind || line.behind.get(key) === true;
    if (line.queued.size < QUEUED_PER_RUN || line.queued.has(key)) this.enqueue(uid, key, skipBackoff);
    else line.behind.set(key, skipBackoff);
  }

  /** Resolves once nothing of this run will be started any more. */
  async cancelStarts(uid: string): Promise<void> {
    const keys = [...this.pending].flatMap(([key, { kind, attempt }]) =>
      attempt.run.uid === uid && kind !== 'release' ? key : [],
    );
    for (const key of keys) if (this.pending.get(key)?.kind === 'start') this.pending.delete(key);
    await Promise.all(keys.flatMap((key) => this.loop.passOf(key) ?? []));
  }

  private enqueue(uid: string, key: string, skipBackoff: boolean): void {
    this.lines.get(uid)?.queued.add(key);
    this.uidsOfQueued.set(key, uid);
    this.loop.enqueue(key, { skipBackoff });
  }

  /** Gives the key's place in the queue to the next of its run. */
  private leaveQueue(key: string): void {
    const uid = this.uidsOfQueued.get(key) ?? '';
    const line = this.lines.get(uid);
    if (!line) return;
    this.uidsOfQueued.delete(key);
    line.queued.delete(key);
    const [next] = line.behind;
    if (next) {
      line.behind.delete(next[0]);
      this.enqueue(uid, ...next);
    } else if (line.queued.size === 0) this.lines.delete(uid);
  }

  private async execute(key: string): Promise<boolean> {
    this.leaveQueue(key);
    const effect = this.pending.get(key);
    if (!effect) return false;
    if (effect.kind === 'start') await this.runner.start(effect.step);
    else await this.runner[effect.kind](effect.attempt);
    if (this.pending.get(key) === effect) this.pending.delete(key);
    return true;
  }

  /** Reports a failing start as a wait, so that the user sees why the step is pending. */
  private reportStartFailure({ key, retryState }: PassRecord): void {
    const effect = this.pending.get(key);
    if (!retryState || effect?.kind !== 'start') return;
    this.report({
      attempt: effect.attempt,
      phase: 'Pending',
      exists: false,
      hold: { kind: 'api', detail: retryState.error },
    });
  }
}
