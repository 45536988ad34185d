// Taking a run up: its spec is merged, checked and frozen, once.

import { evaluateText } from '@/lib/language/expr';
import { withoutNulls } from '@/lib/language/manifests';
import { joinSpecs } from '@/lib/language/merge';
import { restrictionFaults } from '@/lib/language/restrictions';
import { substituteDeep } from '@/lib/language/tags';
import { formatFault, validateManifest } from '@/lib/language/validate';
import { sameData } from '@/lib/model/json';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import { ANNOTATION, inheritedAnnotations, LABEL } from '@/lib/model/labels';
import type { Condition, WorkflowSpec } from '@/lib/model/manifest';
import { specOf } from '@/lib/model/run';
import { isLabelValue } from '@/lib/model/selectors';
import { parameterText } from '@/lib/model/template';
import { localScope, scopeOfRef } from '@/lib/model/templates';
import type { Pass } from './pass';
import { globalScope } from './scope/globals';
import { freezeTemplates, hooksOf } from './templates';
import { type Done, NodeFault } from './types';

const FAULTS_SHOWN = 20;

function joinedSpec(pass: Pass): WorkflowSpec | undefined {
  const { spec } = pass.run;
  const ref = spec.workflowTemplateRef;
  const defaults = pass.settings.workflowDefaults?.spec;
  const template = ref && pass.library.template(ref);
  if (ref && !template) throw new NodeFault(`the workflow template ${scopeOfRef(ref)} was not found`);
  const joined = withoutNulls(template || defaults ? joinSpecs(spec, template?.spec, defaults) : spec);
  return template || !sameData(joined, spec) ? joined : undefined;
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

function addCondition(pass: Pass, type: string, messages: readonly string[]): string {
  const message = messages.slice(0, FAULTS_SHOWN).join('; ');
  const others = (pass.status.conditions ?? []).filter((condition) => condition.type !== type);
  const condition: Condition = { type, status: 'True', message };
  pass.setStatus({ conditions: [...others, condition] });
  return message;
}

function validate(pass: Pass): Done | undefined {
  const { metadata, spec } = pass.run;
  const { mode, workflowDefaults: defaults } = pass.settings;
  // The object is already stored, so a field that we do not know is warned of, and kept.
  const faults = validateManifest(
    { apiVersion: ARGO_API_VERSION, kind: 'Workflow', metadata, spec },
    {
      templates: (ref) => pass.library.template(ref),
      meter: pass.meter,
      mode,
      defaults,
      submitting: true,
      tolerate: ['unknownFields'],
    },
  );
  const texts = (wanted: string): string[] =>
    faults.filter(({ severity }) => severity === wanted).map((fault) => formatFault(fault));
  if (texts('warning').length > 0) addCondition(pass, 'SpecWarning', texts('warning'));
  if (texts('error').length === 0) return undefined;
  return { phase: 'Failed', message: `invalid spec: ${addCondition(pass, 'SpecError', texts('error'))}` };
}

function applyMetadata(pass: Pass): void {
  const { metadata, spec } = pass.run;
  const defaults = pass.settings.workflowDefaults?.metadata;
  const ref = spec.workflowTemplateRef;
  const origin = ref && { [ref.clusterScope ? LABEL.clusterWorkflowTemplate : LABEL.workflowTemplate]: ref.name };
  pass.setMetadata('labels', {
    ...defaults?.labels,
    ...(ref && isLabelValue(ref.name) && origin),
    ...metadata.labels,
  });
  pass.setMetadata('annotations', {
    [ANNOTATION.podNameFormat]: 'v2',
    ...defaults?.annotations,
    // A template's annotations do not cover templates that the workflow adds.
    ...(ref && !spec.templates?.length && inheritedAnnotations(pass.library.template(ref)?.metadata)),
    ...metadata.annotations,
  });

  const { labels = {}, annotations = {}, labelsFrom = {} } = specOf(pass.run).workflowMetadata ?? {};
  const timeAndRandom = pass.timeAndRandom('workflowMetadata');
  const setLabel = (key: string, value: string): void => {
    if (!isLabelValue(value))
      throw new NodeFault(`workflowMetadata gives the label '${key}' the value '${value}', which a label cannot have`);
    pass.setMetadata('labels', { [key]: value });
  };
  pass.setMetadata('annotations', substituteDeep(annotations, globalScope(pass), { ...timeAndRandom, lenient: true }));
  for (const [key, value] of Object.entries(substituteDeep(labels, globalScope(pass), timeAndRandom)))
    setLabel(key, value);
  for (const [key, { expression }] of Object.entries(labelsFrom))
    setLabel(key, evaluateText(expression, globalScope(pass), timeAndRandom));
}

/** Nothing if the run may go on. */
export function admitRun(pass: Pass): Done | undefined {
  const forbidden = pass.settings.templateReferencing ? restrictionFaults(pass.run.spec) : [];
  if (forbidden.length > 0) throw new NodeFault(forbidden.map((fault) => formatFault(fault)).join('; '));
  const joined = joinedSpec(pass);
  if (joined) pass.setHead({ frozen: { ...pass.run.frozen, spec: joined } });
  // From here on only the run's own spec says whether it is suspended, so that resuming it works.
  if (joined?.suspend && !pass.run.spec.suspend) pass.setHead({ spec: { ...pass.run.spec, suspend: true } });
  const invalid = validate(pass);
  if (invalid) return invalid;
  const spec = specOf(pass.run);
  freezeTemplates(pass, localScope(pass.run), [{ template: spec.entrypoint }, ...Object.values(hooksOf(spec))]);
  if (spec.arguments?.parameters?.some((each) => parameterText(each.value ?? each.default ?? '').includes('{{='))) {
    const { random } = pass.timeAndRandom('arguments');
    pass.setStatus({ argumentSeed: [random(), random(), random(), random()].join() });
  }
  applyMetadata(pass);
  return undefined;
}
