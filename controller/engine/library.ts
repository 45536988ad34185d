import type { WorkflowTemplate, WorkflowTemplateRef } from '@/lib/model/manifest';
import type { ConfigMap } from '@/lib/model/objects';
import { NodeFault, type Reference, type References, referenceKey } from './types';

export function templateReference(namespace: string, { name, clusterScope }: WorkflowTemplateRef): Reference {
  return clusterScope
    ? { kind: 'ClusterWorkflowTemplate', namespace: '', name }
    : { kind: 'WorkflowTemplate', namespace, name };
}

/** The other objects that a pass may read. It notes those that were asked for and that nobody has looked up yet. */
export class TemplateLibrary {
  private readonly unknown = new Map<string, Reference>();

  constructor(
    private readonly namespace: string,
    private readonly references: References,
  ) {}

  get missing(): Reference[] {
    return [...this.unknown.values()];
  }

  template(ref: WorkflowTemplateRef): WorkflowTemplate | undefined {
    const found = this.read(templateReference(this.namespace, ref));
    return found && 'spec' in found ? found : undefined;
  }

  configMapValue(name: string, key: string, namespace: string = this.namespace): string | undefined {
    const found = this.read({ kind: 'ConfigMap', namespace, name });
    const data = found && 'data' in found ? found.data : undefined;
    return data && Object.hasOwn(data, key) ? data[key] : undefined;
  }

  private read(reference: Reference): WorkflowTemplate | ConfigMap | undefined {
    const key = referenceKey(reference);
    if (!this.references.has(key)) this.unknown.set(key, reference);
    const found = this.references.get(key) ?? undefined;
    if (found && 'refusal' in found)
      throw new NodeFault(`the ${reference.kind} '${reference.name}' cannot be read: ${found.refusal}`);
    return found;
  }
}
