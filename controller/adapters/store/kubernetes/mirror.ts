// Keeps the known runs in step with the cluster. All work on one run goes through its lane, one thing at a time, so
// the echo of our own write is looked at only after that write's version is known, and is then passed over unread.

import { type CancelTimer, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import { keyText, parseKey, type Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { KubeClient, Listing } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { isNewer, ListWatch } from '../../kubernetes/list-watch';
import { changeBetween } from './changes';
import type { RunForm } from './form';
import type { KnownRuns } from './known-runs';
import { coversNamespace, instanceSelector, isOfInstance, type WatchScope } from './scope';

const REREAD_DELAY_MS = 1000;
const REFRESH_TRIES = 3;

export interface MirrorOptions {
  readonly client: KubeClient;
  readonly scope: WatchScope;
  readonly log: Log;
}

export class Mirror<Memo> {
  private readonly lanes = new Map<string, Promise<unknown>>();
  /** The latest that the watch has brought for each run; one that was not reached in time is never read. */
  private readonly unread = new Map<string, Stored<ArgoWorkflow>>();
  /** Uids that we know to be gone before the watch does, so that its late news cannot bring them back. */
  private readonly gone = new Set<string>();
  private readonly rereads = new Map<string, CancelTimer>();
  private readonly watch: ListWatch<ArgoWorkflow>;
  private isStopped = false;

  constructor(
    private readonly form: RunForm<Memo>,
    private readonly known: KnownRuns<Memo>,
    private readonly options: MirrorOptions,
  ) {
    const { client, scope, log } = options;
    const sink = {
      listed: (listing: Listing<ArgoWorkflow>) => this.listed(listing),
      put: (workflow: Stored<ArgoWorkflow>) => this.put(workflow),
      deleted: (workflow: Stored<ArgoWorkflow>) => this.deleted(workflow),
    };
    const selection = { namespace: scope.namespace, labelSelector: instanceSelector(scope) };
    this.watch = new ListWatch(client, WORKFLOW, sink, { ...selection, log });
  }

  async start(): Promise<void> {
    await this.watch.start();
    await Promise.all(this.lanes.values());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.watch.stop();
    for (const cancel of this.rereads.values()) cancel();
    await Promise.all(this.lanes.values());
  }

  /** Makes sure that no open run is known only as a watch that has fallen silent last told of it. */
  async catchUp(): Promise<void> {
    const { client, scope } = this.options;
    const labelSelector = `${instanceSelector(scope)},${LABEL.completed}!=true`;
    const { items } = await client.list(WORKFLOW, { namespace: scope.namespace, labelSelector });
    const versions = new Map(items.map(({ metadata }) => [keyText(metadata), metadata.resourceVersion]));
    const open = this.known.summaries().filter(({ phase }) => !hasEnded(phase));
    for (const key of new Set([...versions.keys(), ...open.map(keyText)])) {
      if (versions.get(key) !== this.known.summary(key)?.resourceVersion)
        await this.inLane(key, () => this.refresh(key));
    }
  }

  inLane<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.lanes.get(key) ?? Promise.resolve()).then(work);
    const release = (): void => {
      if (this.lanes.get(key) === end) this.lanes.delete(key);
    };
    const end = result.then(release, release);
    this.lanes.set(key, end);
    return result;
  }

  /** Asks the API server how the run stands. Only for work that is in the run's lane. */
  async refresh(key: string, triesLeft = REFRESH_TRIES): Promise<void> {
    const { client, scope } = this.options;
    const objectKey = parseKey(key);
    const workflow = coversNamespace(scope, objectKey.namespace) ? await client.get(WORKFLOW, objectKey) : undefined;
    try {
      if (workflow && isOfInstance(scope, workflow.metadata)) await this.take(workflow);
      else this.drop(key);
    } catch (error) {
      if (!hasCode(error, 'Conflict') || triesLeft === 1) throw error;
      await this.refresh(key, triesLeft - 1);
    }
  }

  /** Forgets whatever is known under the key. Only for work that is in the run's lane. */
  drop(key: string): void {
    const last = this.known.get(key);
    if (!last) return;
    this.gone.add(last.run.metadata.uid);
    this.known.record({ type: 'deleted', run: last.run }, last.memo);
  }

  private listed({ items }: Listing<ArgoWorkflow>): void {
    const listed = new Map(items.map((workflow) => [keyText(workflow.metadata), workflow.metadata]));
    const uids = new Set(items.map(({ metadata }) => metadata.uid));
    for (const uid of this.gone) if (!uids.has(uid)) this.gone.delete(uid);
    for (const key of new Set([...this.known.summaries().map(keyText), ...this.lanes.keys()])) {
      // Either the list is behind our own writes, or the run has gone or been restored. Only asking can tell.
      const version = listed.get(key)?.resourceVersion;
      const isAhead = !version || isNewer(this.known.summary(key)?.resourceVersion ?? '', version);
      if (isAhead) this.inBackground(key, () => this.refresh(key));
    }
    for (const workflow of items) this.put(workflow);
  }

  private put(workflow: Stored<ArgoWorkflow>): void {
    const key = keyText(workflow.metadata);
    this.unread.set(key, workflow);
    this.inBackground(key, async () => {
      if (this.unread.get(key) !== workflow) return;
      this.unread.delete(key);
      const { uid, resourceVersion } = workflow.metadata;
      const isNews = !this.gone.has(uid) && isNewer(resourceVersion, this.known.summary(key)?.resourceVersion ?? '');
      if (isNews) await this.take(workflow);
    });
  }

  private deleted({ metadata }: Stored<ArgoWorkflow>): void {
    const key = keyText(metadata);
    this.inBackground(key, async () => {
      if (this.known.summary(key)?.uid === metadata.uid) this.drop(key);
      this.gone.delete(metadata.uid);
    });
  }

  private async take(workflow: Stored<ArgoWorkflow>): Promise<void> {
    const key = keyText(workflow.metadata);
    if (this.known.summary(key)?.uid !== workflow.metadata.uid) this.drop(key);
    if (this.known.summary(key)?.resourceVersion === workflow.metadata.resourceVersion) return;
    const earlier = this.known.get(key);
    const { run, memo } = await this.form.read(workflow, earlier);
    this.known.record(earlier ? changeBetween(earlier.run, run) : { type: 'created', run }, memo);
  }

  private inBackground(key: string, work: () => Promise<void>): void {
    this.inLane(key, work).catch((error) => {
      if (this.isStopped || this.rereads.has(key)) return;
      if (!hasCode(error, 'Conflict')) this.options.log.warn({ key, error: messageOf(error) }, 'a run cannot be read');
      const reread = (): void => {
        this.rereads.delete(key);
        this.inBackground(key, () => this.refresh(key));
      };
      this.rereads.set(key, systemClock.after(REREAD_DELAY_MS, reread));
    });
  }
}
