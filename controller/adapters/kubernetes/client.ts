// The library's typed calls drop unknown fields and open a connection each, so we take only its credentials.

import type { IncomingMessage } from 'node:http';
import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import { HeadwayError, hasCode, ignoreCodes } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import { proxyFor } from '../outbound/proxy';
import { Credentials } from './credentials';
import { hasStatus } from './errors';
import { type KubeRequest, Transport, type TransportOptions } from './transport';

const PAGE_SIZE = 250;
/** As `Accept`: of the object that was written, only the metadata is sent back. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
export const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
};

/** Which objects of a kind. No namespace means all. */
export interface Selection {
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface Listing<T extends KubeObject> {
  readonly items: Stored<T>[];
  readonly resourceVersion: string;
}

export interface RemoveOptions {
  /** Conflict unless the object has this uid. */
  readonly uid?: string;
  /** Conflict unless it has this version. */
  readonly resourceVersion?: string;
  readonly gracePeriodSeconds?: number;
}

/** Finds the cluster as kubectl does, unless a kubeconfig file is named. */
export async function connect(kubeconfigPath?: string, ownNamespace?: string): Promise<KubeClient> {
  // Local mode should not pay for loading it.
  const { KubeConfig } = await import('./library');
  const load = (): KubeConfig => {
    const config = new KubeConfig();
    try {
      if (kubeconfigPath) config.loadFromFile(kubeconfigPath);
      else config.loadFromDefault();
    } catch (cause) {
      throw new HeadwayError('Invalid', `the kubeconfig cannot be read: ${messageOf(cause)}`, { cause });
    }
    config.clusters = config.clusters.map(withProxy);
    return config;
  };
  const config = load();
  const cluster = config.getCurrentCluster();
  // Where it finds nothing, the library makes up a cluster on port 8080.
  if (!cluster || (cluster.name === 'cluster' && cluster.server === 'http://localhost:8080')) {
    throw new HeadwayError('Invalid', 'no Kubernetes cluster was found: set KUBECONFIG, or run in a pod');
  }
  const anonymousConfig = new KubeConfig();
  anonymousConfig.loadFromClusterAndUser(cluster, { name: 'caller' });
  const namespace = ownNamespace || config.getContextObject(config.currentContext)?.namespace?.trim() || 'default';
  return new KubeClient(new Transport(new Credentials(load)), new Credentials(() => anonymousConfig), namespace);
}

/** A pod reaches its own API server directly, whatever NO_PROXY leaves out. */
function withProxy(cluster: Cluster): Cluster {
  if (cluster.proxyUrl || cluster.name === 'inCluster' || !URL.canParse(cluster.server)) return cluster;
  return { ...cluster, proxyUrl: proxyFor(new URL(cluster.server))?.href };
}

/** Plain JSON in and out. Error responses are `KubeError`s; a server that cannot be reached gives `Unavailable`. */
export class KubeClient {
  constructor(
    private readonly transport: Transport,
    /** The cluster's address and CA, with no client identity. */
    private readonly anonymous: Credentials,
    /** That of the kubeconfig's context, or of our own pod. */
    readonly namespace: string,
  ) {}

  /** The same cluster, as whoever owns this token and with nothing of our own identity. It needs no closing. */
  as(bearerToken: string): KubeClient {
    return new KubeClient(new Transport(this.anonymous, { bearerToken }), this.anonymous, this.namespace);
  }

  /** The same connections and identity, under further limits. It needs no closing. */
  limited(limits: Pick<TransportOptions, 'until' | 'silenceMs'>): KubeClient {
    return new KubeClient(this.transport.with(limits), this.anonymous, this.namespace);
  }

  /** Its `until` has passed, so trying again is of no use. */
  get isSpent(): boolean {
    return this.transport.isSpent;
  }

  request<T>(request: KubeRequest): Promise<T> {
    return this.transport.json(request);
  }

  /** For logs and watches; `linesOf` reads it. Abort the request's signal, or destroy the stream, to end it. */
  stream(request: KubeRequest): Promise<IncomingMessage> {
    return this.transport.open(request);
  }

  async get<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Promise<Stored<T> | undefined> {
    // A name that nothing can have is not found either.
    const read = async (): Promise<T> => this.requestObject<T>(kind, { path: pathOf(kind, key) });
    const object = await read().catch(ignoreCodes('NotFound'));
    return object && asStored(kind, object);
  }

  async list<T extends KubeObject>(
    kind: Kind<T>,
    selection: Selection = {},
    signal?: AbortSignal,
  ): Promise<Listing<T>> {
    const { namespace, labelSelector, fieldSelector } = selection;
    const items: Stored<T>[] = [];
    for (let next: string | undefined; ; ) {
      const page = await this.request<{ items: T[] | null; metadata: { resourceVersion: string; continue?: string } }>({
        path: pathOf(kind, { namespace }),
        query: { labelSelector, fieldSelector, limit: PAGE_SIZE, continue: next },
        signal,
      });
      items.push(...(page.items ?? []).map((item) => asStored(kind, item)));
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  async create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>> {
    const path = pathOf(kind, { namespace: object.metadata.namespace });
    return asStored(kind, await this.request<T>({ method: 'POST', path, body: withTypeMeta(kind, object) }));
  }

  async replace<T extends KubeObject>(kind: Kind<T>, object: T, subresource?: string): Promise<Stored<T>> {
    const path = pathOf(kind, object.metadata, subresource);
    return asStored(kind, await this.requestObject<T>(kind, { method: 'PUT', path, body: withTypeMeta(kind, object) }));
  }

  /** A merge patch that holds `metadata.uid` or `metadata.resourceVersion` applies only to that object or version. */
  async patch<T extends KubeObject>(
    kind: Kind<T>,
    key: ObjectKey,
    body: object,
    { type = 'merge', subresource }: { type?: keyof typeof PATCH_TYPES; subresource?: string } = {},
  ): Promise<Stored<T>> {
    const headers = { 'Content-Type': PATCH_TYPES[type] };
    const path = pathOf(kind, key, subresource);
    return asStored(kind, await this.requestObject<T>(kind, { method: 'PATCH', path, body, headers }));
  }

  /** False if it was not there. */
  async delete(
    kind: Kind,
    key: ObjectKey,
    { gracePeriodSeconds, ...preconditions }: RemoveOptions = {},
  ): Promise<boolean> {
    const body = { propagationPolicy: 'Background', gracePeriodSeconds, preconditions };
    try {
      await this.requestObject(kind, { method: 'DELETE', path: pathOf(kind, key), body });
      return true;
    } catch (error) {
      if (hasCode(error, 'NotFound')) return false;
      throw error;
    }
  }

  async exec(pod: ObjectKey, container: string, command: string[]): Promise<void> {
    await (await import('./exec')).execIn(this.transport.credentials.config, pod, container, command);
  }

  close(): void {
    this.transport.close();
    this.anonymous.close();
  }

  /** Trusts a 404 only if it has a Status reason: a gateway in between may answer 404 too. */
  private async requestObject<T>(kind: Kind, request: KubeRequest): Promise<T> {
    try {
      return await this.request<T>(request);
    } catch (error) {
      if (!hasStatus(error, 404) || error.reason) throw error;
      throw new HeadwayError('Unavailable', `${kind.plural}: ${error.message}`);
    }
  }
}

export function pathOf(kind: Kind, { namespace, name }: Partial<ObjectKey>, subresource?: string): string {
  const root = kind.apiVersion.includes('/') ? `/apis/${kind.apiVersion}` : `/api/${kind.apiVersion}`;
  const scope = kind.namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  const object = name === undefined ? '' : `/${segment(name)}`;
  return `${root}${scope}/${kind.plural}${object}${subresource ? `/${subresource}` : ''}`;
}

/** A name comes from a caller, and must not be able to lead to another resource. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name)) throw new HeadwayError('NotFound', `nothing can be named "${name}"`);
  return encodeURIComponent(name);
}

function withTypeMeta<T extends KubeObject>({ apiVersion, kind }: Kind<T>, object: T): T {
  return { ...object, apiVersion, kind };
}

/** Restores the kind, which list items lack, and drops `managedFields`, which is often most of the object. */
export function asStored<T extends KubeObject>(kind: Kind<T>, object: T): Stored<T> {
  const { managedFields: _, ...metadata } = { managedFields: undefined, namespace: '', ...object.metadata };
  return { ...withTypeMeta(kind, object), metadata } as Stored<T>;
}
