// The attempts under way: the watches tell each of its pod and its result, and each change is assessed at once.

import { Loop, type Reconciled } from '@/controller/loop/loop';
import type { Attempt, StepReport } from '@/controller/ports/runner';
import type { ObjectEvent } from '@/controller/ports/store';
import { sameData } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { Stored, StoredMeta } from '@/lib/model/objects';
import { WatchCache } from '../../kubernetes/cache';
import { POD, type Pod, TASK_RESULT, type TaskResult } from '../../kubernetes/pod-kinds';
import { trimPod } from './assess/evidence';
import { CHORES, type ChoreContext } from './chores';
import type { Collector } from './collector';
import type { PodContext } from './context';
import { belongsTo, instanceSelector, nodeIdOfPod, podKeyOf, resultKeyOf, runOf } from './identity';
import { PodEvents } from './pod-events';
import { StopHints } from './stop-hints';
import { type Fate, Tracked } from './tracked';

const WORKERS = 16;
/** A new pod changes several times in its first moments, and each report costs a write of the whole run. */
const PENDING_NEWS_DELAY_MS = 50;

export class Attempts {
  /** Those that have not been released. */
  readonly pods: WatchCache<Pod>;
  readonly results: WatchCache<TaskResult>;
  /** By run uid and node id. A node has several while an earlier epoch's is being released. */
  private readonly byNode = new Map<string, readonly Tracked[]>();
  private readonly byRun = new Map<string, Set<Tracked>>();
  /** Released while a create had no answer. If such a pod turns up after all, nobody else will end it. */
  private readonly abandoned = new Map<string, Attempt>();
  private readonly loop: Loop;
  private readonly context: ChoreContext;

  constructor(
    context: PodContext,
    collector: Collector,
    private readonly emit: (report: StepReport) => void,
  ) {
    const { client, namespace, clock, log } = context;
    const ours = { namespace, log, labelSelector: instanceSelector(context.config.instanceID) };
    const unreleased = { ...ours, labelSelector: `${ours.labelSelector},${LABEL.completed}=false` };
    this.pods = new WatchCache(client, POD, unreleased, (event) => this.onPod(event), trimPod);
    this.results = new WatchCache(client, TASK_RESULT, ours, (event) => this.onResult(event));
    this.context = {
      ...context,
      collector,
      events: new PodEvents(context),
      stopHints: new StopHints(context),
      isWatched: (pod) => this.isWatched(pod),
    };
    const reconciler = { name: 'pods', reconcile: (key: string) => this.doChores(key), keys: async () => [] };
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
    tracked.knownToExist ||= knownToExist;
    const pod = this.pods.get(podKeyOf(attempt));
    if (pod && belongsTo(pod.metadata, attempt, tracked.knownToExist)) this.show(tracked, pod);
    const result = this.results.get(resultKeyOf(attempt));
    if (result && belongsTo(result.metadata, attempt, tracked.knownToExist)) tracked.result ??= result;
    return tracked;
  }

  show(tracked: Tracked, pod: Stored<Pod>): void {
    tracked.see(pod, this.isWatched(pod), this.context.clock.now());
  }

  /** Reports what is new, or with `repeat` where it stands, and sees to what is left to do. */
  review(tracked: Tracked, repeat = false): void {
    this.tell(tracked, repeat);
    if (tracked.nextChore()) this.loop.enqueue(keyOf(tracked.attempt));
  }

  /** Nothing more is reported of it, and its pod is let go or deleted. */
  dismiss(tracked: Tracked, fate: Fate): void {
    tracked.released = fate;
    tracked.cancelLaunch();
    this.review(tracked);
  }

  private tell(tracked: Tracked, repeat: boolean): void {
    const report = tracked.assess(this.context.clock.now());
    const isNews = repeat || !sameData(report, tracked.report);
    tracked.report = report;
    if (!isNews) return;
    if (repeat || report?.phase !== 'Pending') this.announce(tracked);
    else tracked.cancelAnnouncement ??= this.context.clock.after(PENDING_NEWS_DELAY_MS, () => this.announce(tracked));
  }

  private announce(tracked: Tracked): void {
    tracked.cancelAnnouncement?.();
    tracked.cancelAnnouncement = undefined;
    if (tracked.report && !tracked.released) this.emit(tracked.report);
  }

  private add(attempt: Attempt, siblings: readonly Tracked[]): Tracked {
    const tracked = new Tracked(attempt);
    this.byNode.set(keyOf(attempt), [...siblings, tracked]);
    this.byRun.set(attempt.run.uid, (this.byRun.get(attempt.run.uid) ?? new Set<Tracked>()).add(tracked));
    return tracked;
  }

  private remove(tracked: Tracked): void {
    const key = keyOf(tracked.attempt);
    const siblings = this.byNode.get(key)?.filter((each) => each !== tracked) ?? [];
    if (siblings.length > 0) this.byNode.set(key, siblings);
    else this.byNode.delete(key);
    if (tracked.mayTurnUp && !tracked.pod) this.abandoned.set(key, tracked.attempt);
    const { uid } = tracked.attempt.run;
    const ofRun = this.byRun.get(uid);
    if (ofRun?.delete(tracked) && ofRun.size === 0) this.byRun.delete(uid);
  }

  private isWatched({ metadata }: Stored<Pod>): boolean {
    return this.pods.get(metadata)?.metadata.uid === metadata.uid;
  }

  private ownerOf(metadata: StoredMeta, key: string): Tracked | undefined {
    return this.byNode.get(key)?.findLast(({ attempt, knownToExist }) => belongsTo(metadata, attempt, knownToExist));
  }

  private onPod({ type, object }: ObjectEvent<Pod>): void {
    const key = keyOfObject(object.metadata, nodeIdOfPod(object.metadata));
    const late = this.abandoned.get(key);
    if (late && belongsTo(object.metadata, late, false) && this.abandoned.delete(key)) {
      this.dismiss(this.track(late), 'delete');
    }
    const tracked = this.ownerOf(object.metadata, key);
    if (tracked?.attempt.podName !== object.metadata.name) return;
    this.show(tracked, type === 'put' ? object : trimPod(object));
    if (type === 'deleted') tracked.doubt();
    this.review(tracked);
  }

  private onResult({ type, object }: ObjectEvent<TaskResult>): void {
    const tracked = this.ownerOf(object.metadata, keyOfObject(object.metadata, object.metadata.name));
    if (!tracked || type === 'deleted' || tracked.resultSought) return;
    tracked.result = object;
    this.review(tracked);
  }

  private async doChores(key: string): Promise<Reconciled> {
    const times: number[] = [];
    for (const tracked of this.byNode.get(key) ?? []) {
      let chore = tracked.nextChore();
      while (chore && chore.atMs <= this.context.clock.now()) {
        await CHORES[chore.kind](tracked, this.context);
        if (chore.kind === 'release') this.remove(tracked);
        else this.tell(tracked, false);
        chore = chore.kind === 'release' ? undefined : tracked.nextChore();
      }
      if (chore) times.push(chore.atMs);
    }
    return { worked: false, wakeAtMs: times.length > 0 ? Math.min(...times) : undefined };
  }
}

function keyOf({ run, nodeId }: Attempt): string {
  return `${run.uid}/${nodeId}`;
}

function keyOfObject(metadata: StoredMeta, nodeId: string): string {
  return `${runOf(metadata)?.uid}/${nodeId}`;
}
