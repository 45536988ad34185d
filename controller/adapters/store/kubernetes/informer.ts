// Keeps the indexer in sync with the cluster. All work on a run holds its lock, so the watch event for our own write is
// handled only once that write's version is known, and is then skipped without decoding.

import { type CancelTimer, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import { keyText, parseKey, type Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { KubeClient, Listing } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { isNewer, ListWatch } from '../../kubernetes/list-watch';
import { comparing } from './changes';
import { awaitsDatabase, type RunCodec } from './codec';
import type { RunIndexer } from './indexer';
import { coversNamespace, instanceSelector, isOfInstance, type WatchScope } from './scope';

const RETRY_DELAY_MS = 1000;
const DATABASE_RETRY_MS = 10_000;
const REFRESH_TRIES = 3;

export interface RunInformerOptions {
  readonly client: KubeClient;
  readonly scope: WatchScope;
  readonly log: Log;
}

export class RunInformer<CodecState> {
  private readonly lockQueues = new Map<string, Promise<unknown>>();
  /** The latest watch event for each run. A superseded one is never decoded. */
  private readonly pendingUpdates = new Map<string, Stored<ArgoWorkflow>>();
  /** Tombstones for deletions that the watch has not reported yet, so that a late event cannot bring the run back. */
  private readonly deletedUids = new Set<string>();
  /** Runs that are to be decoded again at the same version, since their nodes could not be read. */
  private readonly incomplete = new Set<string>();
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

  /** Relists the open runs, in case the watch has stalled. */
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

  /** Rereads the run from the API server. The caller must hold the run's lock. */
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

  /** The caller must hold the run's lock. */
  evict(key: string): void {
    const last = this.indexer.get(key);
    if (!last) return;
    this.incomplete.delete(key);
    this.deletedUids.add(last.run.metadata.uid);
    this.indexer.record({ type: 'deleted', run: last.run }, last.codecState);
  }

  private listed({ items }: Listing<ArgoWorkflow>): void {
    const listed = new Map(items.map((workflow) => [keyText(workflow.metadata), workflow.metadata]));
    const uids = new Set(items.map(({ metadata }) => metadata.uid));
    for (const uid of this.deletedUids) if (!uids.has(uid)) this.deletedUids.delete(uid);
    for (const key of new Set([...this.indexer.summaries().map(keyText), ...this.lockQueues.keys()])) {
      // Either the list predates our own write, or the run was deleted or restored. Only a fresh GET can tell.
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
    const isKnown = this.indexer.summary(key)?.resourceVersion === workflow.metadata.resourceVersion;
    if (isKnown && !this.incomplete.has(key)) return;
    const earlier = this.indexer.get(key);
    const { run, codecState } = await this.codec.read(workflow, earlier);
    this.incomplete[awaitsDatabase(run) ? 'add' : 'delete'](key);
    if (this.incomplete.has(key)) this.refreshLater(key, DATABASE_RETRY_MS);
    if (isKnown && this.incomplete.has(key)) return;
    this.indexer.record(earlier ? await inSlices(comparing(earlier.run, run)) : { type: 'created', run }, codecState);
  }

  private inBackground(key: string, work: () => Promise<void>): void {
    this.withRunLock(key, work).catch((error) => {
      if (this.isStopped || this.retryTimers.has(key)) return;
      if (!hasCode(error, 'Conflict')) this.options.log.warn({ key, error: messageOf(error) }, 'a run cannot be read');
      this.refreshLater(key, RETRY_DELAY_MS);
    });
  }

  private refreshLater(key: string, delayMs: number): void {
    if (this.isStopped || this.retryTimers.has(key)) return;
    const retry = (): void => {
      this.retryTimers.delete(key);
      this.inBackground(key, () => this.refresh(key));
    };
    this.retryTimers.set(key, systemClock.after(delayMs, retry));
  }
}
