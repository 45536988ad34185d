// The running attempts. Watches deliver each one's pod and result, and every change is assessed at once.

import type { CancelTimer } from '@/controller/base/clock';
import { Loop, type Reconciled } from '@/controller/loop/loop';
import type { Attempt, StepReport } from '@/controller/ports/runner';
import type { ObjectEvent } from '@/controller/ports/store';
import { sameData } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { KubeObject, Stored, StoredMeta } from '@/lib/model/objects';
import { WatchCache } from '../../kubernetes/cache';
import { POD, type Pod, TASK_RESULT, type TaskResult } from '../../kubernetes/pod-kinds';
import { trimPod } from './assess/container-facts';
import type { PodCollector } from './collector';
import type { PodContext } from './context';
import { EFFECTS, type EffectContext } from './effects';
import { belongsTo, instanceSelector, nodeIdOfPod, podKeyOf, resultKeyOf, runOf } from './identity';
import { type Disposal, initialState, type LifecycleEvent, nextEffect, type PodState, transition } from './lifecycle';
import { PodEvents } from './pod-events';
import { StopHints } from './stop-hints';

const WORKERS = 16;
/** A new pod changes several times in its first moments, and each report costs a write of the whole run. */
const PENDING_REPORT_DELAY_MS = 50;

export interface Tracked {
  readonly attempt: Attempt;
  state: PodState;
  /** Set while a report waits to be made. */
  cancelReport?: CancelTimer;
}

export class Attempts {
  /** Those that have not been released. Both caches are indexed by the run's uid. */
  readonly pods: WatchCache<Pod>;
  readonly results: WatchCache<TaskResult>;
  /** By run uid and node id. A node has several while an earlier epoch's is being released. */
  private readonly byNode = new Map<string, readonly Tracked[]>();
  private readonly byRun = new Map<string, Set<Tracked>>();
  /** Released while a create had no answer. If such a pod turns up after all, nobody else will end it. */
  private readonly abandoned = new Map<string, Attempt>();
  private readonly loop: Loop;
  private readonly context: EffectContext;

  constructor(
    context: PodContext,
    collector: PodCollector,
    private readonly emit: (report: StepReport) => void,
  ) {
    const { client, namespace, clock, log } = context;
    const index = ({ metadata }: KubeObject): string | undefined => runOf(metadata)?.uid;
    const ours = { namespace, log, index, labelSelector: instanceSelector(context.config.instanceID) };
    const unreleased = { ...ours, trim: trimPod, labelSelector: `${ours.labelSelector},${LABEL.completed}=false` };
    this.pods = new WatchCache(client, POD, unreleased, (event) => this.onPod(event));
    this.results = new WatchCache(client, TASK_RESULT, ours, (event) => this.onResult(event));
    this.context = {
      ...context,
      collector,
      events: new PodEvents(context),
      stopHints: new StopHints(context),
      isWatched: (pod) => this.isWatched(pod),
    };
    const reconciler = { name: 'pods', reconcile: (key: string) => this.runEffects(key), keys: async () => [] };
    this.loop = new Loop(reconciler, { clock, log, workers: WORKERS, sweepMs: 0 });
  }

  async start(): Promise<void> {
    await this.pods.start();
    await this.results.start();
    await this.loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.pods.stop(), this.results.stop(), this.loop.stop()]);
  }

  ofRun(runUid: string): Tracked[] {
    return [...(this.byRun.get(runUid) ?? [])];
  }

  hasAny(runUid: string): boolean {
    return this.byRun.has(runUid);
  }

  /** Follows the attempt from now on, with what the watches hold of it already. */
  track(attempt: Attempt, knownToExist = false): Tracked {
    const siblings = this.byNode.get(keyOf(attempt)) ?? [];
    const tracked = siblings.find((each) => each.attempt.epoch === attempt.epoch) ?? this.add(attempt, siblings);
    if (knownToExist) this.apply(tracked, { type: 'adopt' });
    const pod = this.pods.get(podKeyOf(attempt));
    if (pod && owns(tracked, pod.metadata)) this.show(tracked, pod);
    const result = tracked.state.result ? undefined : this.results.get(resultKeyOf(attempt));
    if (result && owns(tracked, result.metadata)) this.apply(tracked, { type: 'resultSeen', result });
    return tracked;
  }

  apply(tracked: Tracked, event: LifecycleEvent): void {
    tracked.state = transition(tracked.state, event, this.context.clock.now());
  }

  show(tracked: Tracked, pod: Stored<Pod>): void {
    this.apply(tracked, { type: 'podSeen', pod, isWatched: this.isWatched(pod) });
  }

  /** Reports what is new, or with `repeat` where it stands, and schedules the next effect. */
  review(tracked: Tracked, repeat = false): void {
    this.assess(tracked, repeat);
    if (nextEffect(tracked.state)) this.loop.enqueue(keyOf(tracked.attempt));
  }

  /** Nothing more is reported of it, and its pod is let go or deleted. */
  release(tracked: Tracked, disposal: Disposal): void {
    this.apply(tracked, { type: 'release', disposal });
    this.review(tracked);
  }

  private assess(tracked: Tracked, repeat: boolean): void {
    const before = tracked.state.report;
    this.apply(tracked, { type: 'assess' });
    const { report } = tracked.state;
    if (!repeat && sameData(report, before)) return;
    if (repeat || report?.phase !== 'Pending') this.report(tracked);
    else tracked.cancelReport ??= this.context.clock.after(PENDING_REPORT_DELAY_MS, () => this.report(tracked));
  }

  private report(tracked: Tracked): void {
    tracked.cancelReport?.();
    tracked.cancelReport = undefined;
    const { report, released } = tracked.state;
    if (report && !released) this.emit(report);
  }

  private add(attempt: Attempt, siblings: readonly Tracked[]): Tracked {
    const tracked = { attempt, state: initialState(attempt) };
    this.byNode.set(keyOf(attempt), [...siblings, tracked]);
    this.byRun.set(attempt.run.uid, (this.byRun.get(attempt.run.uid) ?? new Set<Tracked>()).add(tracked));
    return tracked;
  }

  private remove(tracked: Tracked): void {
    const key = keyOf(tracked.attempt);
    const siblings = this.byNode.get(key)?.filter((each) => each !== tracked) ?? [];
    if (siblings.length > 0) this.byNode.set(key, siblings);
    else this.byNode.delete(key);
    if (tracked.state.launch.unanswered && !tracked.state.pod) this.abandoned.set(key, tracked.attempt);
    const { uid } = tracked.attempt.run;
    const ofRun = this.byRun.get(uid);
    if (ofRun?.delete(tracked) && ofRun.size === 0) this.byRun.delete(uid);
  }

  private isWatched({ metadata }: Stored<Pod>): boolean {
    return this.pods.get(metadata)?.metadata.uid === metadata.uid;
  }

  private ownerOf(metadata: StoredMeta, key: string): Tracked | undefined {
    return this.byNode.get(key)?.findLast((tracked) => owns(tracked, metadata));
  }

  private onPod({ type, object }: ObjectEvent<Pod>): void {
    const key = keyOfObject(object.metadata, nodeIdOfPod(object.metadata));
    const late = this.abandoned.get(key);
    if (late && belongsTo(object.metadata, late, false) && this.abandoned.delete(key)) {
      this.release(this.track(late), 'delete');
    }
    const tracked = this.ownerOf(object.metadata, key);
    if (tracked?.attempt.podName !== object.metadata.name) return;
    this.show(tracked, type === 'put' ? object : trimPod(object));
    if (type === 'deleted') this.apply(tracked, { type: 'leftWatch' });
    this.review(tracked);
  }

  private onResult({ type, object }: ObjectEvent<TaskResult>): void {
    const tracked = this.ownerOf(object.metadata, keyOfObject(object.metadata, object.metadata.name));
    if (!tracked || type === 'deleted') return;
    this.apply(tracked, { type: 'resultSeen', result: object });
    this.review(tracked);
  }

  private async runEffects(key: string): Promise<Reconciled> {
    const times: number[] = [];
    for (const tracked of this.byNode.get(key) ?? []) {
      let effect = nextEffect(tracked.state);
      while (effect && effect.atMs <= this.context.clock.now()) {
        this.apply(tracked, await EFFECTS[effect.kind](tracked.state, this.context));
        if (effect.kind === 'release') this.remove(tracked);
        else this.assess(tracked, false);
        effect = effect.kind === 'release' ? undefined : nextEffect(tracked.state);
      }
      if (effect) times.push(effect.atMs);
    }
    return { worked: false, wakeAtMs: times.length > 0 ? Math.min(...times) : undefined };
  }
}

function owns({ attempt, state }: Tracked, metadata: StoredMeta): boolean {
  return belongsTo(metadata, attempt, state.knownToExist);
}

function keyOf({ run, nodeId }: Attempt): string {
  return `${run.uid}/${nodeId}`;
}

function keyOfObject(metadata: StoredMeta, nodeId: string): string {
  return `${runOf(metadata)?.uid}/${nodeId}`;
}
