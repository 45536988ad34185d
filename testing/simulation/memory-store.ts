// A store in memory, for the simulator. It keeps the stores' contract, and holds only what a patch says has changed.

import * as rules from '@/controller/adapters/store/rules';
import type { Clock } from '@/controller/base/clock';
import type { DeleteOptions, ObjectEvent, ObjectStore, RunEvent, RunStore, Store } from '@/controller/ports/store';
import { Emitter } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import type { Kind } from '@/lib/model/kinds';
import type { RunNode } from '@/lib/model/node';
import { type KubeObject, keyText, type ObjectKey, type Stored, type StoredMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { isEmptyPatch, NEW_STATUS, type Run } from '@/lib/model/run';
import { countRuns, countRunsBy, listRuns } from '@/lib/model/run-filter';
import { matchesSelector, parseSelector } from '@/lib/model/selectors';
import { summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';

class Table<T extends { readonly metadata: StoredMeta }> {
  readonly items = new Map<string, T>();
  private readonly writes = new Emitter<[item: T, before: T | undefined, isGone: boolean]>();

  constructor(
    readonly kind: rules.KindName,
    private readonly source: rules.MetadataSource,
    private readonly onGone: (uid: string) => void,
  ) {}

  find(key: Partial<ObjectKey>): T | undefined {
    return this.items.get(keyText(rules.scopedKey(this.kind, key)));
  }

  require(key: Partial<ObjectKey>): T {
    const item = this.find(key);
    if (!item) throw rules.notFound(this.kind, rules.scopedKey(this.kind, key));
    return item;
  }

  newMeta(metadata: KubeObject['metadata']): StoredMeta {
    return rules.createdMeta(this.kind, metadata, this.source, (key) => this.find(key) !== undefined);
  }

  put<U extends T>(item: U): U {
    const before = this.find(item.metadata);
    const isGone = rules.isFinalized(item.metadata);
    if (isGone) this.items.delete(keyText(item.metadata));
    else this.items.set(keyText(item.metadata), item);
    this.writes.emit([item, before, isGone]);
    if (isGone) this.onGone(item.metadata.uid);
    return item;
  }

  remove(item: T, options?: DeleteOptions): void {
    const metadata = rules.deletingMeta(item.metadata, this.source, options);
    if (metadata) this.put({ ...item, metadata });
  }

  removeOrphans(goneUids: ReadonlySet<string>): void {
    for (const item of this.items.values()) {
      const { ownerReferences: owners = [] } = item.metadata;
      if (owners.length > 0 && owners.every(({ uid }) => goneUids.has(uid))) this.remove(item);
    }
  }

  listen(listener: (item: T, before: T | undefined, isGone: boolean) => void): () => void {
    return this.writes.subscribe((write) => listener(...write));
  }
}

function countingMetadataSource(clock: Pick<Clock, 'now'>): rules.MetadataSource {
  let count = 0;
  const next = (width: number): string => String(++count).padStart(width, '0');
  return {
    now: () => clock.now(),
    uid: () => `uid-${next(12)}`,
    nameSuffix: () => next(5),
    resourceVersion: () => next(1),
  };
}

function objectStore(tableOf: (kind: Kind) => Table<Stored<KubeObject>>, source: rules.MetadataSource): ObjectStore {
  function change<T extends KubeObject>(kind: Kind<T>, known: T, next: (stored: Stored<T>) => T): Stored<T> {
    const stored = tableOf(kind).require(known.metadata) as Stored<T>;
    const updated = rules.applyUpdate(kind, stored, known.metadata, next, source);
    return updated === stored ? stored : tableOf(kind).put(updated);
  }
  return {
    get: async <T extends KubeObject>(kind: Kind<T>, key: ObjectKey) =>
      tableOf(kind).find(key) as Stored<T> | undefined,
    async list<T extends KubeObject>(
      kind: Kind<T>,
      { namespace, labelSelector }: { namespace?: string; labelSelector?: string } = {},
    ) {
      const selector = parseSelector(labelSelector);
      const all = [...tableOf(kind).items]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([, object]) => object as Stored<T>);
      const inScope = all.filter(({ metadata }) => !namespace || !kind.namespaced || metadata.namespace === namespace);
      return inScope.filter(({ metadata }) => matchesSelector(metadata.labels, selector));
    },
    async create(kind, object) {
      const status = kind.statusSubresource ? undefined : rules.statusOf(object);
      return tableOf(kind).put({
        ...rules.normalized(kind, object),
        status,
        metadata: tableOf(kind).newMeta(object.metadata),
      });
    },
    update: async (kind, object) =>
      change(kind, object, (stored) => ({
        ...rules.normalized(kind, object),
        status: rules.statusOf(kind.statusSubresource ? stored : object),
      })),
    updateStatus: async (kind, object) =>
      change(kind, object, (stored) => ({ ...stored, status: rules.statusOf(object) })),
    delete: async (kind, key, options) => tableOf(kind).remove(tableOf(kind).require(key), options),
    watch: async <T extends KubeObject>(kind: Kind<T>, listener: (event: ObjectEvent<T>) => void) =>
      tableOf(kind).listen((object, _, isGone) =>
        listener({ type: isGone ? 'deleted' : 'put', object: object as Stored<T> }),
      ),
  };
}

export function eventBetween(before: Run | undefined, run: Run, isGone: boolean): RunEvent {
  if (isGone || !before) return { type: isGone ? 'deleted' : 'created', run };
  const changedIds = [...run.nodes.all()].filter((node) => node !== before.nodes.get(node.id)).map(({ id }) => id);
  const removedIds = [...before.nodes.all()].filter(({ id }) => !run.nodes.get(id)).map(({ id }) => id);
  return { type: 'changed', run, changedIds, removedIds };
}

function runStore(table: Table<Run>, source: rules.MetadataSource): RunStore {
  const retired = new Map<string | undefined, RunNode[]>();
  const summaries = (): ReturnType<typeof summarize>[] => [...table.items.values()].map(summarize);
  return {
    create: async ({ metadata, spec, frozen = {}, status = NEW_STATUS, nodes = NodeTree.empty }) =>
      table.put({ metadata: table.newMeta(metadata), spec, frozen, status, nodes }),
    get: async (key) => table.find(key),
    async write(patch) {
      const { before, after } = patch;
      const stored = table.require(before.metadata);
      rules.checkVersion(table.kind, stored.metadata, before.metadata);
      if (isEmptyPatch(patch)) return stored;
      const metadata = rules.updatedMeta(table.kind, stored.metadata, after.metadata, {
        source,
        specChanged: after.spec !== before.spec,
      });
      retired.set(metadata.uid, [...(retired.get(metadata.uid) ?? []), ...patch.retired]);
      const nodes = stored.nodes.apply(
        after.nodes.pick(patch.changedIds),
        patch.retired.map(({ id }) => id),
      );
      table.put({ ...after, metadata, nodes });
      return { ...after, metadata };
    },
    async delete(key, options) {
      const run = table.require(key);
      if (!options?.onlyIfEnded || hasEnded(run.status.phase)) table.remove(run, options);
    },
    list: async (query) => listRuns(summaries(), query),
    countBy: async (facet, filter) => countRunsBy(summaries(), facet, filter),
    count: async (filter) => countRuns(summaries(), filter),
    openKeys: async () =>
      [...table.items.values()]
        .filter(({ status }) => !hasEnded(status.phase))
        .map(({ metadata: { namespace, name } }) => ({ namespace, name })),
    retiredNodes: async (key) => retired.get(table.find(key)?.metadata.uid) ?? [],
    watch: (listener) => table.listen((run, before, isGone) => listener(eventBetween(before, run, isGone))),
  };
}

export interface MemoryStore extends Store {
  /** The runs as they are now, by key. */
  readonly current: ReadonlyMap<string, Run>;
  /** Called synchronously for each write to a run, with what it replaced. */
  onRunWritten(listener: (run: Run, before: Run | undefined, isGone: boolean) => void): () => void;
}

export function openMemoryStore(clock: Pick<Clock, 'now'>): MemoryStore {
  const source = countingMetadataSource(clock);
  const tables = new Map<string, Table<Stored<KubeObject>>>();
  const goneUids = new Set<string>();
  const collect = (uid: string): void => {
    goneUids.add(uid);
    for (const table of [runs, ...tables.values()]) table.removeOrphans(goneUids);
  };
  const runs: Table<Run> = new Table(rules.WORKFLOW_KIND, source, collect);
  const tableOf = (kind: Kind): Table<Stored<KubeObject>> =>
    getOrInsert(tables, kind.plural, () => new Table(kind, source, collect));
  return {
    objects: objectStore(tableOf, source),
    runs: runStore(runs, source),
    current: runs.items,
    onRunWritten: (listener) => runs.listen(listener),
    close: async () => {},
  };
}
