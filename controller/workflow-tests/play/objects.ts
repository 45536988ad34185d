import { semaphoreLimit } from '@/controller/engine/claims';
import { type MemoEntry, type Referenced, referenceKey } from '@/controller/engine/types';
import type { LockLimit } from '@/controller/reconcilers/workflow/lock-table';
import { CLUSTER_WORKFLOW_TEMPLATE, CONFIG_MAP, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { ConfigMap, KubeObject } from '@/lib/model/objects';
import type { LockRef } from '@/lib/model/waits';
import { kindOf, nameOf, type Subject } from './subject';

/** The templates and ConfigMaps of one play, in place of a store. */
export class Objects {
  readonly references = new Map<string, Referenced>();
  private readonly namespace: string;

  constructor({ workflow, sources }: Subject) {
    this.namespace = workflow.metadata.namespace ?? '';
    for (const source of sources) {
      const [kind, name, object] = [kindOf(source), nameOf(source), source.value as KubeObject];
      if (!name) continue;
      const namespace = object.metadata.namespace || this.namespace;
      if (kind === CLUSTER_WORKFLOW_TEMPLATE.kind)
        this.references.set(referenceKey({ kind: 'ClusterWorkflowTemplate', namespace: '', name }), object);
      if (kind === WORKFLOW_TEMPLATE.kind)
        this.references.set(referenceKey({ kind: 'WorkflowTemplate', namespace, name }), object);
      if (kind === CONFIG_MAP.kind) this.references.set(referenceKey({ kind: 'ConfigMap', namespace, name }), object);
    }
  }

  remember({ cacheName: name, key, text }: MemoEntry): void {
    const { namespace } = this;
    const cache: ConfigMap = { metadata: { name }, data: { ...this.dataOf(namespace, name), [key]: text } };
    this.references.set(referenceKey({ kind: 'ConfigMap', namespace, name }), cache);
  }

  /** No other run competes for the controller's slots, and the size of a semaphore in a database is not known. */
  limitOf(lock: LockRef): LockLimit {
    if (lock.kind === 'database' && lock.type === 'semaphore') return { limit: Number.MAX_SAFE_INTEGER };
    if (lock.kind !== 'semaphore') return { limit: 1 };
    return { limit: semaphoreLimit(this.dataOf(lock.namespace, lock.name)?.[lock.key]) ?? 0 };
  }

  private dataOf(namespace: string, name: string): ConfigMap['data'] {
    const found = this.references.get(referenceKey({ kind: 'ConfigMap', namespace, name }));
    return found && 'data' in found ? found.data : undefined;
  }
}
