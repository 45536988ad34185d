import pLimit from 'p-limit';
import { sleep, systemClock } from '@/controller/base/clock';
import { generatedName } from '@/controller/base/generated-name';
import type { NewRun, RunDeleteOptions, RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { HeadwayError, hasCode, ignoreCodes } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import { keyText, type ObjectKey, type ObjectMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, NEW_STATUS, type Run, type RunPatch } from '@/lib/model/run';
import { countRuns, countRunsBy, listRuns } from '@/lib/model/run-filter';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import { WORKFLOW } from '../../kubernetes/kinds';
import { checkVersion, notFound } from '../rules';
import { withoutState } from './annotation';
import { changeBetween, type RunChanged } from './changes';
import { type DecodedRun, type RunCodec } from './codec';
import { deleteFound } from './deletion';
import { RunIndexer } from './indexer';
import { RunInformer, type RunInformerOptions } from './informer';
import { checkNamespace, withInstanceLabel } from './scope';

const NAME_TRIES = 5;
/** Each concurrent request needs its own connection, and a burst of TLS handshakes costs more than queueing. */
const MAX_CONCURRENT_CREATES = 16;

export interface RunStoreOptions extends RunInformerOptions {
  /** Called for this store's own writes only. */
  readonly onWritten?: (patch: RunPatch) => void;
  /** If it rejects, the run is not deleted. */
  readonly beforeDelete?: (run: Run) => Promise<void>;
}

export class KubeRunStore<CodecState> implements RunStore {
  readonly indexer: RunIndexer<CodecState>;
  readonly informer: RunInformer<CodecState>;
  private readonly limitCreates = pLimit(MAX_CONCURRENT_CREATES);

  constructor(
    private readonly codec: RunCodec<CodecState>,
    private readonly options: RunStoreOptions,
  ) {
    this.indexer = new RunIndexer(options.log);
    this.informer = new RunInformer(codec, this.indexer, options);
  }

  /** Names are generated here, so that the run's lock is held before the watch can deliver it. */
  async create(run: NewRun): Promise<Run> {
    checkNamespace(this.options.scope, run.metadata);
    for (let tries = 1; ; tries++) {
      try {
        return await this.limitCreates(() => this.createNamed(this.draftOf(run)));
      } catch (error) {
        if (run.metadata.name || !hasCode(error, 'AlreadyExists') || tries === NAME_TRIES) throw error;
      }
    }
  }

  async get(key: ObjectKey): Promise<Run | undefined> {
    return (await this.decoded(key))?.run;
  }

  async write(patch: RunPatch): Promise<Run> {
    const key = keyText(patch.before.metadata);
    return this.informer.withRunLock(key, async () => {
      try {
        return await this.writeLocked(key, patch);
      } catch (error) {
        // The caller will reread, and should see the winning write. If this fails, the watch will deliver it.
        if (hasCode(error, 'Conflict', 'NotFound')) await this.informer.refresh(key).catch(() => {});
        throw error;
      }
    });
  }

  async waitForThrottle(key: ObjectKey): Promise<void> {
    const decoded = this.indexer.get(keyText(key));
    const throttleMs = decoded ? this.codec.throttledUntilMs(decoded.codecState) - performance.now() : 0;
    if (throttleMs > 0) await sleep(systemClock, throttleMs);
  }

  async delete(key: ObjectKey, options: RunDeleteOptions = {}): Promise<void> {
    const run = await this.get(key);
    if (run && !options.force) await this.options.beforeDelete?.(run);
    const text = keyText(key);
    return this.informer.withRunLock(text, async () => {
      if (options.onlyIfEnded) return this.deleteIfEnded(key, options.uid);
      await this.informer.refresh(text);
      await deleteFound(this.options.client, WORKFLOW, { key, found: this.indexer.get(text)?.run.metadata }, options);
      await this.informer.refresh(text);
    });
  }

  async list(query: RunQuery): Promise<RunPage> {
    return listRuns(this.candidates(query), query);
  }

  async countBy(facet: Facet, filter: RunFilter): Promise<FacetCounts> {
    return countRunsBy(this.candidates(filter), facet, filter);
  }

  async count(filter: RunFilter): Promise<PhaseCounts> {
    return countRuns(this.candidates(filter), filter);
  }

  async openKeys(): Promise<ObjectKey[]> {
    const open = this.indexer.summaries().filter(({ phase }) => !hasEnded(phase));
    return open.map(({ namespace, name }) => ({ namespace, name }));
  }

  async retiredNodes(key: ObjectKey): Promise<RunNode[]> {
    const decoded = await this.decoded(key);
    return decoded ? this.codec.retiredNodes(decoded) : [];
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.indexer.watch(listener);
  }

  /** A run that we do not know may have been made a moment ago, through another replica. */
  private async decoded(key: ObjectKey): Promise<DecodedRun<CodecState> | undefined> {
    const text = keyText(key);
    if (!this.indexer.summary(text)) await this.informer.withRunLock(text, () => this.informer.refresh(text));
    return this.indexer.get(text);
  }

  /** Retention asks for each run by name, and must not pay for all the others each time. */
  private candidates({ namespaces, name }: RunFilter): RunSummary[] {
    if (!namespaces || name === undefined) return this.indexer.summaries();
    return [...new Set(namespaces)].flatMap((namespace) => this.indexer.summary(keyText({ namespace, name })) ?? []);
  }

  /** Another replica may be retrying it, so only the version that is known to have ended may go. */
  private async deleteIfEnded(key: ObjectKey, wantedUid: string | undefined): Promise<void> {
    const text = keyText(key);
    const run = this.indexer.get(text)?.run;
    if (!run) throw notFound(WORKFLOW, key);
    const { uid, resourceVersion, finalizers = [] } = run.metadata;
    if (!hasEnded(run.status.phase) || uid !== (wantedUid ?? uid)) return;
    const isDeleted = await this.options.client
      .delete(WORKFLOW, key, { uid, resourceVersion })
      .catch(ignoreCodes('Conflict'));
    if (isDeleted && finalizers.length === 0) this.informer.evict(text);
    else await this.informer.refresh(text);
  }

  private draftOf({ metadata, spec, frozen = {}, status = NEW_STATUS, nodes = NodeTree.empty }: NewRun): Run {
    const identity = { namespace: metadata.namespace ?? '', name: nameFor(metadata) };
    const unset = { uid: '', resourceVersion: '', creationTimestamp: '', deletionTimestamp: undefined };
    const own = withInstanceLabel(this.options.scope, withoutState({ ...metadata, ...identity, ...unset }));
    return { metadata: own, spec, frozen, status, nodes };
  }

  private createNamed(draft: Run): Promise<Run> {
    const key = keyText(draft.metadata);
    return this.informer.withRunLock(key, async () => {
      const { run, codecState } = await this.codec.create(draft);
      this.informer.evict(key);
      this.indexer.record({ type: 'created', run }, codecState);
      return run;
    });
  }

  private async writeLocked(key: string, patch: RunPatch): Promise<Run> {
    // With nothing to store, the API server is still asked whether the run is as the writer knows it.
    if (isEmptyPatch(patch)) await this.informer.refresh(key);
    const current = this.indexer.get(key);
    if (!current) throw notFound(WORKFLOW, patch.before.metadata);
    checkVersion(WORKFLOW, current.run.metadata, patch.before.metadata);
    if (isEmptyPatch(patch)) return current.run;
    const { run, codecState } = await this.codec.write(patch, current.codecState);
    const removedIds = patch.retired.map(({ id }) => id).filter((id) => !run.nodes.get(id));
    // Argo's format is lossy, so in attach mode the stored run may differ from the patch.
    const isAsGiven = run.nodes === patch.after.nodes;
    const event: RunChanged = isAsGiven
      ? { type: 'changed', run, changedIds: patch.changedIds, removedIds }
      : changeBetween((this.indexer.get(key) ?? current).run, run);
    this.indexer.record(event, codecState);
    this.options.onWritten?.({ ...patch, after: run });
    return event.run;
  }
}

function nameFor({ name, generateName }: ObjectMeta): string {
  if (name) return name;
  if (!generateName) throw new HeadwayError('Invalid', 'metadata.name or metadata.generateName is required');
  return generatedName(generateName);
}
