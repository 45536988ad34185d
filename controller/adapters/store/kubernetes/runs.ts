import pLimit from 'p-limit';
import { sleep, systemClock } from '@/controller/base/clock';
import { generatedName } from '@/controller/base/generated-name';
import type { DeleteOptions, NewRun, RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import { keyText, type ObjectKey, type ObjectMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, NEW_STATUS, type Run, type RunPatch } from '@/lib/model/run';
import { countRuns, listRuns } from '@/lib/model/run-filter';
import type { PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import { NodeTree } from '@/lib/model/tree';
import { WORKFLOW } from '../../kubernetes/kinds';
import { checkVersion, notFound } from '../rules';
import { withoutState } from './annotation';
import { changeBetween, type RunChanged } from './changes';
import { deleteFound } from './deletion';
import { type DecodedRun, type RunForm } from './form';
import { KnownRuns } from './known-runs';
import { Mirror, type MirrorOptions } from './mirror';
import { checkNamespace, withInstanceLabel } from './scope';

const NAME_TRIES = 5;
/** Each request under way has a connection to itself, and a burst of handshakes costs both sides more than the wait. */
const CREATES_AT_ONCE = 16;

export interface RunStoreOptions extends MirrorOptions {
  /** Hears of each write that this store has made, and of nobody else's. */
  readonly onWritten?: (patch: RunPatch) => void;
  /** If it rejects, the run is not deleted. */
  readonly beforeDelete?: (run: Run) => Promise<void>;
}

export class KubeRunStore<Memo> implements RunStore {
  readonly known: KnownRuns<Memo>;
  readonly mirror: Mirror<Memo>;
  private readonly inTurn = pLimit(CREATES_AT_ONCE);

  constructor(
    private readonly form: RunForm<Memo>,
    private readonly options: RunStoreOptions,
  ) {
    this.known = new KnownRuns(options.log);
    this.mirror = new Mirror(form, this.known, options);
  }

  /** We generate names ourselves, so that a run is in its lane before the watch can bring it. */
  async create(run: NewRun): Promise<Run> {
    checkNamespace(this.options.scope, run.metadata);
    for (let tries = 1; ; tries++) {
      try {
        return await this.inTurn(() => this.createNamed(this.draftOf(run)));
      } catch (error) {
        if (run.metadata.name || !hasCode(error, 'AlreadyExists') || tries === NAME_TRIES) throw error;
      }
    }
  }

  async get(key: ObjectKey): Promise<Run | undefined> {
    return (await this.reading(key))?.run;
  }

  async write(patch: RunPatch): Promise<Run> {
    const key = keyText(patch.before.metadata);
    return this.mirror.inLane(key, async () => {
      try {
        return await this.writeInLane(key, patch);
      } catch (error) {
        // The caller will read again, and should then see what it lost to. If this fails, the watch will bring it.
        if (hasCode(error, 'Conflict', 'NotFound')) await this.mirror.refresh(key).catch(() => {});
        throw error;
      }
    });
  }

  async rested(key: ObjectKey): Promise<void> {
    const reading = this.known.get(keyText(key));
    const restMs = reading ? this.form.restsUntilMs(reading.memo) - performance.now() : 0;
    if (restMs > 0) await sleep(systemClock, restMs);
  }

  async delete(key: ObjectKey, options?: DeleteOptions): Promise<void> {
    const run = await this.get(key);
    if (run && !options?.force) await this.options.beforeDelete?.(run);
    const text = keyText(key);
    return this.mirror.inLane(text, async () => {
      await this.mirror.refresh(text);
      await deleteFound(this.options.client, WORKFLOW, { key, found: this.known.get(text)?.run.metadata }, options);
      await this.mirror.refresh(text);
    });
  }

  async list(query: RunQuery): Promise<RunPage> {
    return listRuns(this.known.summaries(), query);
  }

  async count(filter: RunFilter): Promise<PhaseCounts> {
    return countRuns(this.known.summaries(), filter);
  }

  async openKeys(): Promise<ObjectKey[]> {
    const open = this.known.summaries().filter(({ phase }) => !hasEnded(phase));
    return open.map(({ namespace, name }) => ({ namespace, name }));
  }

  async retiredNodes(key: ObjectKey): Promise<RunNode[]> {
    const reading = await this.reading(key);
    return reading ? this.form.retiredNodes(reading) : [];
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.known.watch(listener);
  }

  /** A run that we do not know may have been made a moment ago, through another replica. */
  private async reading(key: ObjectKey): Promise<DecodedRun<Memo> | undefined> {
    const text = keyText(key);
    if (!this.known.summary(text)) await this.mirror.inLane(text, () => this.mirror.refresh(text));
    return this.known.get(text);
  }

  private draftOf({ metadata, spec, frozen = {}, status = NEW_STATUS, nodes = NodeTree.empty }: NewRun): Run {
    const identity = { namespace: metadata.namespace ?? '', name: nameFor(metadata) };
    const unset = { uid: '', resourceVersion: '', creationTimestamp: '', deletionTimestamp: undefined };
    const own = withInstanceLabel(this.options.scope, withoutState({ ...metadata, ...identity, ...unset }));
    return { metadata: own, spec, frozen, status, nodes };
  }

  private createNamed(draft: Run): Promise<Run> {
    const key = keyText(draft.metadata);
    return this.mirror.inLane(key, async () => {
      const { run, memo } = await this.form.create(draft);
      this.mirror.drop(key);
      this.known.record({ type: 'created', run }, memo);
      return run;
    });
  }

  private async writeInLane(key: string, patch: RunPatch): Promise<Run> {
    // With nothing to store, the API server is still asked whether the run is as the writer knows it.
    if (isEmptyPatch(patch)) await this.mirror.refresh(key);
    const current = this.known.get(key);
    if (!current) throw notFound(WORKFLOW, patch.before.metadata);
    checkVersion(WORKFLOW, current.run.metadata, patch.before.metadata);
    if (isEmptyPatch(patch)) return current.run;
    const { run, memo } = await this.form.write(patch, current.memo);
    const removedIds = patch.retired.map(({ id }) => id).filter((id) => !run.nodes.get(id));
    // Argo's form cannot hold all that a patch says, so there the run comes back other than it was given.
    const isAsGiven = run.nodes === patch.after.nodes;
    const event: RunChanged = isAsGiven
      ? { type: 'changed', run, changedIds: patch.changedIds, removedIds }
      : changeBetween((this.known.get(key) ?? current).run, run);
    this.known.record(event, memo);
    this.options.onWritten?.({ ...patch, after: run });
    return event.run;
  }
}

function nameFor({ name, generateName }: ObjectMeta): string {
  if (name) return name;
  if (!generateName) throw new HeadwayError('Invalid', 'metadata.name or metadata.generateName is required');
  return generatedName(generateName);
}
