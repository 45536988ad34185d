import type { Blueprint } from '@/lib/catalog/entries';
import { joinSpecs } from '@/lib/language/merge';
import { isRecord } from '@/lib/model/json';
import { templateKind } from '@/lib/model/kinds';
import type { WorkflowSpec, WorkflowTemplate, WorkflowTemplateRef } from '@/lib/model/manifest';
import type { Template } from '@/lib/model/template';
import type { Caller, Context } from './context';

/** A picture needs no more, however far the references lead. */
const MOST_REFERENCES = 50;

/** What the caller may not read is left out. `unsaved` templates, from the same text, come before stored ones. */
export async function blueprintOf(
  context: Context,
  caller: Caller,
  namespace: string,
  ownSpec: WorkflowSpec,
  unsaved: readonly WorkflowTemplate[] = [],
): Promise<Blueprint> {
  async function specOf({ name, clusterScope }: WorkflowTemplateRef): Promise<WorkflowSpec | undefined> {
    const kind = templateKind(clusterScope);
    const own = unsaved.find((each) => each.kind === kind.kind && each.metadata.name === name);
    const key = { name, namespace: clusterScope ? '' : namespace };
    if (own || !(await context.access.allows(caller, { verb: 'get', resource: kind.plural, ...key }))) return own?.spec;
    return (await context.store.objects.get(kind, key))?.spec;
  }

  const base = ownSpec.workflowTemplateRef && (await specOf(ownSpec.workflowTemplateRef));
  const spec = base ? joinSpecs(ownSpec, base, undefined) : ownSpec;
  const templates: Record<string, Template> = {};
  // A Map's iterator also visits what is added on the way.
  const references = new Map(templateRefsIn(spec));
  for (const [scope, reference] of references) {
    const found = (await specOf(reference))?.templates ?? [];
    for (const template of found) templates[`${scope}/${template.name}`] = template;
    for (const further of templateRefsIn(found)) if (references.size < MOST_REFERENCES) references.set(...further);
  }
  return { spec, templates };
}

function* templateRefsIn(value: unknown): Generator<[scope: string, WorkflowTemplateRef]> {
  if (typeof value !== 'object' || value === null) return;
  const ref = isRecord(value) ? value.templateRef : undefined;
  if (isRecord(ref) && typeof ref.name === 'string') {
    const clusterScope = ref.clusterScope === true;
    yield [`${clusterScope ? 'cluster' : 'namespaced'}/${ref.name}`, { name: ref.name, clusterScope }];
  }
  for (const inner of Object.values(value)) yield* templateRefsIn(inner);
}
