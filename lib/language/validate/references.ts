import { isRecord } from '../../model/json';
import type { WorkflowTemplate, WorkflowTemplateRef } from '../../model/manifest';
import { scopeOfRef } from '../../model/templates';
import { hasTags } from '../tags';

/** The templates that a manifest, valid or not, names directly. Ask again of each of those to find them all. */
export function templateReferences(value: unknown): WorkflowTemplateRef[] {
  const found = new Map<string, WorkflowTemplateRef>();
  const pending = new Set([isRecord(value) ? value.spec : undefined]);
  for (const each of pending) {
    if (typeof each !== 'object' || each === null) continue;
    for (const [key, inner] of Object.entries(each)) {
      if (typeof inner === 'object') pending.add(inner);
      if ((key !== 'templateRef' && key !== 'workflowTemplateRef') || !isRecord(inner)) continue;
      if (typeof inner.name !== 'string' || inner.name === '' || hasTags(inner.name)) continue;
      const ref = { name: inner.name, clusterScope: inner.clusterScope === true };
      found.set(scopeOfRef(ref), ref);
    }
  }
  return [...found.values()];
}

/** Looks templates up among manifests that have not been stored, such as the other documents of a file. */
export function templatesAmong(values: readonly unknown[]): (ref: WorkflowTemplateRef) => WorkflowTemplate | undefined {
  const templates = new Map<string, unknown>();
  for (const value of values) {
    if (!isRecord(value) || !isRecord(value.metadata) || typeof value.metadata.name !== 'string') continue;
    const clusterScope = value.kind === 'ClusterWorkflowTemplate';
    if (clusterScope || value.kind === 'WorkflowTemplate') {
      templates.set(scopeOfRef({ name: value.metadata.name, clusterScope }), value);
    }
  }
  return (ref) => templates.get(scopeOfRef(ref)) as WorkflowTemplate | undefined;
}
