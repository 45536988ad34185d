import type { Log } from '@/controller/base/log';
import type { DeleteOptions, ObjectEvent, ObjectStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { hasCode } from '@/lib/model/errors';
import { ARGO_API_VERSION, CRON_WORKFLOW, type Kind, WORKFLOW_EVENT_BINDING } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import { WatchCache } from '../../kubernetes/cache';
import type { KubeClient, Selection } from '../../kubernetes/client';
import { notFound, scopedKey } from '../rules';
import { deleteFound } from './deletion';
import {
  checkNamespace,
  coversNamespace,
  instanceSelector,
  isOfInstance,
  type WatchScope,
  withInstanceLabel,
} from './scope';

/** These start workflows, so each belongs to one instance. Templates and the rest serve all. */
const PER_INSTANCE = [CRON_WORKFLOW.kind, WORKFLOW_EVENT_BINDING.kind];

/** Reads go to the API server, so that a template that was just applied is found. */
export class KubeObjectStore implements ObjectStore {
  private readonly watches = new Set<{ stop(): Promise<void> }>();

  constructor(
    private readonly client: KubeClient,
    private readonly scope: WatchScope,
    private readonly log: Log,
  ) {}

  async get<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Promise<Stored<T> | undefined> {
    const object = await this.client.get(kind, key);
    const isOurs = object && (!PER_INSTANCE.includes(kind.kind) || isOfInstance(this.scope, object.metadata));
    return isOurs ? object : undefined;
  }

  async list<T extends KubeObject>(kind: Kind<T>, filter: Selection = {}): Promise<Stored<T>[]> {
    if (kind.namespaced && !coversNamespace(this.scope, filter.namespace)) return [];
    try {
      return (await this.client.list(kind, this.selection(kind, filter))).items;
    } catch (error) {
      if (this.isClusterScopeForbidden(kind, error)) return [];
      throw error;
    }
  }

  async create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>> {
    return this.client.create(kind, this.withOwnInstance(kind, object));
  }

  async update<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>> {
    const key = scopedKey(kind, object.metadata);
    const stored = await this.get(kind, key);
    if (!stored) throw notFound(kind, key);
    // The API server takes no custom resource without a version.
    const resourceVersion = object.metadata.resourceVersion || stored.metadata.resourceVersion;
    return this.client.replace(
      kind,
      this.withOwnInstance(kind, { ...object, metadata: { ...object.metadata, resourceVersion } }),
    );
  }

  updateStatus<T extends KubeObject>(kind: Kind<T>, object: Stored<T>): Promise<Stored<T>> {
    const operations = [
      { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
      { op: 'add', path: '/status', value: 'status' in object ? object.status : {} },
    ];
    const subresource = kind.statusSubresource ? 'status' : undefined;
    return this.client.patch(kind, object.metadata, operations, { type: 'json', subresource });
  }

  async delete(kind: Kind, key: ObjectKey, options?: DeleteOptions): Promise<void> {
    await deleteFound(this.client, kind, { key, found: (await this.get(kind, key))?.metadata }, options);
  }

  async watch<T extends KubeObject>(kind: Kind<T>, listener: (event: ObjectEvent<T>) => void): Promise<Unsubscribe> {
    let hasSynced = false;
    const cache = new WatchCache(this.client, kind, { ...this.selection(kind), log: this.log }, (event) => {
      if (hasSynced) listener(event);
    });
    this.watches.add(cache);
    try {
      await cache.start();
    } catch (error) {
      if (!this.isClusterScopeForbidden(kind, error)) throw error;
    }
    hasSynced = true;
    return () => {
      this.watches.delete(cache);
      void cache.stop();
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.watches].map((cache) => cache.stop()));
  }

  private selection(kind: Kind, { namespace, labelSelector }: Selection = {}): Selection {
    const selectors = [labelSelector, PER_INSTANCE.includes(kind.kind) && instanceSelector(this.scope)];
    return { namespace: namespace || this.scope.namespace, labelSelector: selectors.filter(Boolean).join(',') };
  }

  private withOwnInstance<T extends KubeObject>(kind: Kind<T>, object: T): T {
    if (kind.namespaced) checkNamespace(this.scope, object.metadata);
    if (kind.apiVersion !== ARGO_API_VERSION) return object;
    return { ...object, metadata: withInstanceLabel(this.scope, object.metadata) };
  }

  /** An installation for one namespace need not have any right over the whole cluster. */
  private isClusterScopeForbidden(kind: Kind, error: unknown): boolean {
    return Boolean(this.scope.namespace) && !kind.namespaced && hasCode(error, 'Forbidden');
  }
}
