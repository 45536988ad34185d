// Taking a run up: its spec is merged, checked and frozen, once.
import { evaluate, valueText } from '@/lib/language/expr';
import { joinSpecs } from '@/lib/language/merge';
import { substituteDeep } from '@/lib/language/tags';
import { sameData } from '@/lib/model/json';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { specOf } from '@/lib/model/run';
import { localScope, scopeOfRef } from '@/lib/model/templates';
import type { Pass } from './pass';
import { globalScope } from './scope/globals';
import { freezeTemplates, hooksOf } from './templates';
import { type Done, NodeFault } from './types';

const LABEL_VALUE = /^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$/;

function joinedSpec(pass: Pass): WorkflowSpec | undefined {
  const { spec } = pass.run;
  const ref = spec.workflowTemplateRef;
  const defaults = pass.settings.workflowDefaults?.spec;
  const template = ref && pass.library.template(ref);
  if (ref && !template) throw new NodeFault(`the workflow template ${scopeOfRef(ref)} was not found`);
  return template || defaults ? joinSpecs(spec, template?.spec, defaults) : undefined;
}

/** Under `templateReferencing: Secure`, what runs must be what the template says now. */
export function checkTemplateUnchanged(pass: Pass): void {
  const { frozen, spec } = pass.run;
  if (pass.settings.templateReferencing !== 'Secure' || !spec.workflowTemplateRef) return;
  const comparable = ({ suspend, shutdown, arguments: given, ...rest }: WorkflowSpec = {}): object => ({
    ...rest,
    artifacts: given?.artifacts,
    parameters: Object.fromEntries((given?.parameters ?? []).map((parameter) => [parameter.name, parameter])),
  });
  if (!sameData(comparable(joinedSpec(pass)), comparable(frozen.spec))) {
    throw new NodeFault(
      'WorkflowSpec may not change during execution when the controller is set `templateReferencing: Secure`',
    );
  }
}

function applyMetadata(pass: Pass): void {
  const { metadata, spec } = pass.run;
  const defaults = pass.settings.workflowDefaults?.metadata;
  const ref = spec.workflowTemplateRef;
  const origin = ref && { [ref.clusterScope ? LABEL.clusterWorkflowTemplate : LABEL.workflowTemplate]: ref.name };
  pass.setMetadata('labels', {
    ...defaults?.labels,
    ...(ref && LABEL_VALUE.test(ref.name) && origin),
    ...metadata.labels,
  });
  pass.setMetadata('annotations', {
    [ANNOTATION.podNameFormat]: 'v2',
    ...defaults?.annotations,
    ...metadata.annotations,
  });

  const { labels = {}, annotations = {}, labelsFrom = {} } = specOf(pass.run).workflowMetadata ?? {};
  const chance = pass.chance('workflowMetadata');
  const setLabel = (key: string, value: string): void => {
    if (!LABEL_VALUE.test(value))
      throw new NodeFault(`workflowMetadata gives the label '${key}' the value '${value}', which a label cannot have`);
    pass.setMetadata('labels', { [key]: value });
  };
  pass.setMetadata('annotations', substituteDeep(annotations, globalScope(pass), { ...chance, lenient: true }));
  for (const [key, value] of Object.entries(substituteDeep(labels, globalScope(pass), chance))) setLabel(key, value);
  for (const [key, { expression }] of Object.entries(labelsFrom))
    setLabel(key, valueText(evaluate(expression, globalScope(pass), chance)));
}

/** Nothing if the run may go on. */
export function admitRun(pass: Pass): Done | undefined {
  if (pass.settings.templateReferencing && !pass.run.spec.workflowTemplateRef) {
    throw new NodeFault(
      'workflows must use workflowTemplateRef to be executed when the controller is in reference mode',
    );
  }
  const joined = joinedSpec(pass);
  if (joined) pass.setHead({ frozen: { ...pass.run.frozen, spec: joined } });
  // From here on only the run's own spec says whether it is suspended, so that resuming it works.
  if (joined?.suspend && !pass.run.spec.suspend) pass.setHead({ spec: { ...pass.run.spec, suspend: true } });
  const spec = specOf(pass.run);
  freezeTemplates(pass, localScope(pass.run), [{ template: spec.entrypoint }, ...Object.values(hooksOf(spec))]);
  applyMetadata(pass);
  return undefined;
}
