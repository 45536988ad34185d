import type { Blueprint } from '@/lib/catalog/entries';
import { joinSpecs } from '@/lib/language/merge';
import { templateReferences, type ValidationContext } from '@/lib/language/validate';
import { templateKind } from '@/lib/model/kinds';
import type { WorkflowSpec, WorkflowTemplateRef } from '@/lib/model/manifest';
import type { Template } from '@/lib/model/template';
import { scopeOfRef } from '@/lib/model/templates';
import { allows } from './authorise';
import type { Context } from './context';

/** Enough for a preview graph, however deep the references go. */
const MAX_REFERENCES = 50;

/** What the caller may not read is left out. `unsaved` templates, from the same text, come before stored ones. */
export async function blueprintOf(
  context: Context,
  namespace: string,
  ownSpec: WorkflowSpec,
  unsaved: ValidationContext['templates'] = () => undefined,
): Promise<Blueprint> {
  async function specOf({ name, clusterScope }: WorkflowTemplateRef): Promise<WorkflowSpec | undefined> {
    const kind = templateKind(clusterScope);
    const own = unsaved({ name, clusterScope });
    const key = { name, namespace: clusterScope ? '' : namespace };
    if (own || !(await allows(context, { verb: 'get', resource: kind.plural, ...key }))) return own?.spec;
    return (await context.store.objects.get(kind, key))?.spec;
  }

  const base = ownSpec.workflowTemplateRef && (await specOf(ownSpec.workflowTemplateRef));
  const spec = base ? joinSpecs(ownSpec, base, undefined) : ownSpec;
  const templates: Record<string, Template> = {};
  const seen = new Set<string>();
  const references = templateReferences({ spec });
  for (const reference of references) {
    const scope = scopeOfRef(reference);
    if (seen.has(scope) || seen.size === MAX_REFERENCES) continue;
    seen.add(scope);
    const found = await specOf(reference);
    for (const template of found?.templates ?? []) templates[`${scope}/${template.name}`] = template;
    references.push(...templateReferences({ spec: found }));
  }
  return { spec, templates };
}
