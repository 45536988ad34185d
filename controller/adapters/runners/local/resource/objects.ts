// The local store's objects as Kubernetes would show them, Workflows among the rest.

import type { Store } from '@/controller/ports/store';
import { formatFault, isError, shapeFaults } from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { sameData } from '@/lib/model/json';
import type { Kind } from '@/lib/model/kinds';
import type { Workflow } from '@/lib/model/manifest';
import type { KubeObject, ObjectKey } from '@/lib/model/objects';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { WORKFLOW } from '../../../kubernetes/kinds';
import { VOLUME_CLAIM } from '../../../kubernetes/pod-kinds';
import { checkVersion, notFound } from '../../../store/rules';
import type { FolderLayout } from '../layout';
import { asNewClaim } from './claims';

const PAGE_SIZE = 500;

export function keyOf({ metadata: { namespace = '', name = '' } }: KubeObject): ObjectKey {
  return { namespace, name };
}

/** As an API server does, it checks types alone. The engine checks the rest when a workflow starts. */
function checked(kind: Kind, object: KubeObject, status?: unknown): KubeObject {
  const typed = { ...object, apiVersion: kind.apiVersion, kind: kind.kind, status };
  const errors = shapeFaults({ ...typed, status: undefined }).filter(isError);
  if (errors.length > 0) throw new HeadwayError('Invalid', errors.map((fault) => formatFault(fault)).join('; '));
  return typed;
}

export class StoredObjects {
  constructor(
    private readonly store: Pick<Store, 'objects' | 'runs'>,
    private readonly layout: FolderLayout,
  ) {}

  async get(kind: Kind, key: ObjectKey): Promise<KubeObject | undefined> {
    if (kind !== WORKFLOW) return this.store.objects.get(kind, key);
    const run = await this.store.runs.get(key);
    return run && toArgoWorkflow(run);
  }

  async list(kind: Kind, namespace: string, labelSelector?: string): Promise<KubeObject[]> {
    if (kind !== WORKFLOW)
      return this.store.objects.list(kind, { namespace: kind.namespaced ? namespace : undefined, labelSelector });
    const found: (KubeObject | undefined)[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.store.runs.list({ namespaces: [namespace], labelSelector, limit: PAGE_SIZE, cursor });
      for (const summary of page.runs) found.push(await this.get(kind, summary));
      cursor = page.next;
    } while (cursor);
    return found.filter((each) => each !== undefined);
  }

  async create(kind: Kind, wanted: KubeObject): Promise<KubeObject> {
    const object = checked(kind, wanted);
    if (kind !== WORKFLOW)
      return this.store.objects.create(kind, kind === VOLUME_CLAIM ? asNewClaim(object, this.layout) : object);
    const { metadata, spec } = object as Workflow;
    return toArgoWorkflow(await this.store.runs.create({ metadata, spec }));
  }

  /** Conflict if it has changed since `stored` was read. The status is the controller's, and stays. */
  async update(kind: Kind, stored: KubeObject, wanted: KubeObject): Promise<KubeObject> {
    const { labels, annotations, ownerReferences = stored.metadata.ownerReferences } = wanted.metadata;
    const changed = { labels, annotations, ownerReferences };
    const status = 'status' in stored ? stored.status : undefined;
    const object = checked(kind, { ...wanted, metadata: { ...stored.metadata, ...changed } }, status);
    if (kind !== WORKFLOW) return this.store.objects.update(kind, object);
    const before = await this.store.runs.get(keyOf(stored));
    if (!before) throw notFound(kind, keyOf(stored));
    checkVersion(kind, before.metadata, stored.metadata);
    const { spec } = object as Workflow;
    const after = {
      ...before,
      metadata: { ...before.metadata, ...changed },
      spec: sameData(spec, before.spec) ? before.spec : spec,
    };
    return toArgoWorkflow(await this.store.runs.write({ before, after, changedIds: [], retired: [] }));
  }

  delete(kind: Kind, key: ObjectKey): Promise<void> {
    return kind === WORKFLOW ? this.store.runs.delete(key) : this.store.objects.delete(kind, key);
  }
}
