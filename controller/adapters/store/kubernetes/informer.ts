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
import type { RunCodec } from './codec';
import type { RunIndexer } from './indexer';
import { coversNamespace, instanceSelector, isOfInstance, type WatchScope } from './scope';

const RETRY_DELAY_MS = 1000;
const REFRESH_TRIES = 3;

export interface RunInformerOptions {
  readonly client: KubeClient;
  readonly scope: WatchScope;
  readonly log: Log;
}

export class RunInformer<CodecState> {
  private readonly lockQueues = new Map<string, Promise<unknown>>();
  /** The latest that the watch has brought for each run; one that was not reached in time is never read. */
  private readonly pendingUpdates = new Map<string, Stored<ArgoWorkflow>>();
  /** Uids that we know to be gone before the watch does, so that its late news cannot bring them back. */
  private readonly deletedUids = new Set<string>();
  private readonly retryTimers = new Map<string, CancelTimer>();
  private readonly watch: ListWatch<ArgoWorkflow>;
  private isStopped = false;

  constructor(
    private readonly codec: RunCodec<CodecState>,
    private readonly indexer: RunIndexer<CodecState>,
    private readonly options: RunInformerOptions,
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
    await Promise.all(this.lockQueues.values());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.watch.stop();
    for (const cancel of this.retryTimers.values()) cancel();
    await Promise.all(this.lockQueues.values());
  }

  /** Makes sure that no open run is known only as a watch that has fallen silent last told of it. */
  async catchUp(): Promise<void> {
    const { client, scope } = this.options;
    const labelSelector = `${instanceSelector(scope)},${LABEL.completed}!=true`;
    const { items } = await client.list(WORKFLOW, { namespace: scope.namespace, labelSelector });
    const versions = new Map(items.map(({ metadata }) => [keyText(metadata), metadata.resourceVersion]));
    const open = this.indexer.summaries().filter(({ phase }) => !hasEnded(phase));
    for (const key of new Set([...versions.keys(), ...open.map(keyText)])) {
      if (versions.get(key) !== this.indexer.summary(key)?.resourceVersion)
        await this.withRunLock(key, () => this.refresh(key));
    }
  }

  withRunLock<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.lockQueues.get(key) ?? Promise.resolve()).then(work);
    const release = (): void => {
      if (this.lockQueues.get(key) === end) this.lockQueues.delete(key);
    };
    const end = result.then(release, release);
    this.lockQueues.set(key, end);
    return result;
  }

  /** Asks the API server how the run stands. Only for work that is in the run's lane. */
  async refresh(key: string, triesLeft = REFRESH_TRIES): Promise<void> {
    const { client, scope } = this.options;
    const objectKey = parseKey(key);
    const workflow = coversNamespace(scope, objectKey.namespace) ? await client.get(WORKFLOW, objectKey) : undefined;
    try {
      if (workflow && isOfInstance(scope, workflow.metadata)) await this.ingest(workflow);
      else this.evict(key);
    } catch (error) {
      if (!hasCode(error, 'Conflict') || triesLeft === 1) throw error;
      await this.refresh(key, triesLeft - 1);
    }
  }

  /** Forgets whatever is known under the key. Only for work that is in the run's lane. */
  evict(key: string): void {
    const last = this.indexer.get(key);
    if (!last) return;
    this.deletedUids.add(last.run.metadata.uid);
    this.indexer.record({ type: 'deleted', run: last.run }, last.codecState);
  }

  private listed({ items }: Listing<ArgoWorkflow>): void {
    const listed = new Map(items.map((workflow) => [keyText(workflow.metadata), workflow.metadata]));
    const uids = new Set(items.map(({ metadata }) => metadata.uid));
    for (const uid of this.deletedUids) if (!uids.has(uid)) this.deletedUids.delete(uid);
    for (const key of new Set([...this.indexer.summaries().map(keyText), ...this.lockQueues.keys()])) {
      // Either the list is behind our own writes, or the run has gone or been restored. Only asking can tell.
      const version = listed.get(key)?.resourceVersion;
      const isAhead = !version || isNewer(this.indexer.summary(key)?.resourceVersion ?? '', version);
      if (isAhead) this.inBackground(key, () => this.refresh(key));
    }
    for (const workflow of items) this.put(workflow);
  }

  private put(workflow: Stored<ArgoWorkflow>): void {
    const key = keyText(workflow.metadata);
    this.pendingUpdates.set(key, workflow);
    this.inBackground(key, async () => {
      if (this.pendingUpdates.get(key) !== workflow) return;
      this.pendingUpdates.delete(key);
      const { uid, resourceVersion } = workflow.metadata;
      const isChanged =
        !this.deletedUids.has(uid) && isNewer(resourceVersion, this.indexer.summary(key)?.resourceVersion ?? '');
      if (isChanged) await this.ingest(workflow);
    });
  }

  private deleted({ metadata }: Stored<ArgoWorkflow>): void {
    const key = keyText(metadata);
    this.inBackground(key, async () => {
      if (this.indexer.summary(key)?.uid === metadata.uid) this.evict(key);
      this.deletedUids.delete(metadata.uid);
    });
  }

  private async ingest(workflow: Stored<ArgoWorkflow>): Promise<void> {
    const key = keyText(workflow.metadata);
    if (this.indexer.summary(key)?.uid !== workflow.metadata.uid) this.evict(key);
    if (this.indexer.summary(key)?.resourceVersion === workflow.metadata.resourceVersion) return;
    const earlier = this.indexer.get(key);
    const { run, codecState } = await this.codec.read(workflow, earlier);
    this.indexer.record(earlier ? changeBetween(earlier.run, run) : { type: 'created', run }, codecState);
  }

  private inBackground(key: string, work: () => Promise<void>): void {
    this.withRunLock(key, work).catch((error) => {
      if (this.isStopped || this.retryTimers.has(key)) return;
      if (!hasCode(error, 'Conflict')) this.options.log.warn({ key, error: messageOf(error) }, 'a run cannot be read');
      const retry = (): void => {
        this.retryTimers.delete(key);
        this.inBackground(key, () => this.refresh(key));
      };
      this.retryTimers.set(key, systemClock.after(RETRY_DELAY_MS, retry));
    });
  }
}
