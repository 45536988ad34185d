// Inputs, outputs and arguments.
import type { Artifact } from '../../model/artifact';
import { hasLocation } from '../../model/artifact-location';
import { type Arguments, type Parameter, parameterText, type Template, templateType } from '../../model/template';
import { quoted } from '../errors';
import { closest, guidance } from '../suggest';
import { hasTags } from '../tags';
import { asWritten, checkName, checkNames, VALUE_NAME } from './names';
import type { Place, Severity } from './place';
import { checkExpressionAt, type Variables } from './variables';

const SOURCES = ['path', 'jqFilter', 'jsonPath', 'parameter', 'expression', 'supplied'] as const;
const SOURCES_BY_TYPE: Readonly<Record<string, readonly (typeof SOURCES)[number][]>> = {
  container: ['path'],
  script: ['path'],
  containerSet: ['path'],
  resource: ['jsonPath', 'jqFilter'],
  steps: ['parameter', 'expression'],
  dag: ['parameter', 'expression'],
};

/** Whether the template does work of its own, with files; steps, DAGs and suspensions do not. */
export function isLeaf(template: Template): boolean {
  return !(template.steps ?? template.dag ?? template.suspend);
}

function checkValueNames(values: Arguments | undefined, at: Place, completed?: (name: string) => string): void {
  checkNames(at.each('parameters', values?.parameters), VALUE_NAME, completed);
  checkNames(at.each('artifacts', values?.artifacts), VALUE_NAME, completed);
}

function checkArgument({ name, value, valueFrom, enum: choices }: Parameter, at: Place, needsValue: boolean): void {
  if (value === undefined && needsValue && (!valueFrom || choices)) at.error(`parameter ${quoted(name)} needs a value`);
  if (valueFrom) {
    const { configMapKeyRef, event, supplied, path, jsonPath, parameter, expression } = valueFrom;
    if (!(configMapKeyRef || event || supplied) || path || jsonPath || parameter || expression) {
      at.in('valueFrom').error("an argument's valueFrom only allows configMapKeyRef, supplied and default");
    }
  }
  if (choices?.length === 0) at.in('enum').error('an enum needs at least one value');
  else if (choices && value !== undefined) {
    const [given, allowed] = [parameterText(value), choices.map(parameterText)];
    if (hasTags(given) || allowed.includes(given)) return;
    at.in('value').error(() => `${quoted(given)} is not in the enum of ${quoted(name)}${guidance(given, allowed)}`);
  }
}

export function checkArguments(
  values: Arguments | undefined,
  at: Place,
  needsValues: boolean,
  completed?: (name: string) => string,
): void {
  checkValueNames(values, at, completed);
  for (const [parameter, place] of at.each('parameters', values?.parameters))
    checkArgument(parameter, place, needsValues);
  for (const [artifact, place] of at.each('artifacts', values?.artifacts)) {
    if (artifact.from && artifact.fromExpression) place.error("give either 'from' or 'fromExpression', not both");
    if (!artifact.from && !artifact.fromExpression && !hasLocation(artifact)) {
      place.error(`artifact ${quoted(artifact.name)} needs 'from', a location or a key`);
    }
  }
}

const neededByTemplate = new WeakMap<Template, Required<Arguments>>();

/** The inputs without a value of their own. Remembered, since thousands of tasks may call one template. */
function neededInputs(template: Template): Required<Arguments> {
  const { parameters = [], artifacts = [] } = template.inputs ?? {};
  const needed = neededByTemplate.get(template) ?? {
    parameters: parameters.filter(
      (each) => (each.value ?? each.default ?? each.valueFrom?.configMapKeyRef) === undefined,
    ),
    artifacts: artifacts.filter((each) => !each.optional && !hasLocation(each)),
  };
  neededByTemplate.set(template, needed);
  return needed;
}

export function checkSupplied(template: Template, given: Arguments | undefined, at: Place, severity: Severity): void {
  const needed = neededInputs(template);
  for (const list of ['parameters', 'artifacts'] as const) {
    if (needed[list].length === 0 || !at.wants(severity)) continue;
    at.spend('value', needed[list].length / 4);
    const names = new Set(given?.[list]?.map(({ name }) => name));
    if ([...names].some(hasTags)) continue;
    for (const { name } of needed[list].filter((each) => each.name && !names.has(each.name))) {
      at.report(severity, () => {
        const slip = closest(name, names);
        const owner = template.name ? ` of template ${quoted(template.name)}` : '';
        return `inputs.${list}.${name}${owner} was not supplied${slip ? `; is ${quoted(slip)} meant to be it?` : ''}`;
      });
    }
  }
}

function checkArtifactPath({ name, path }: Artifact, template: Template, at: Place): void {
  if (!isLeaf(template)) {
    if (path) at.in('path').error(`an artifact of a ${templateType(template)} template has no path`);
  } else if (!path) at.error(`artifact ${quoted(name)} needs a path`);
  else if (path.split('/').includes('..')) at.in('path').error("an artifact's path may not hold '..'");
}

export function checkInputs(template: Template, at: Place): void {
  checkValueNames(template.inputs, at, asWritten);
  for (const [artifact, place] of at.each('artifacts', template.inputs?.artifacts)) {
    checkArtifactPath(artifact, template, place);
    if (artifact.from) place.in('from').error("'from' belongs in the caller's arguments, not in inputs");
  }
}

function checkOutputSource({ name, value, valueFrom }: Parameter, template: Template, at: Place): void {
  if ((value === undefined) === (valueFrom === undefined)) {
    at.error(`output ${quoted(name)} needs either 'value' or 'valueFrom'`);
  } else if (valueFrom) {
    const type = templateType(template);
    const allowed = SOURCES_BY_TYPE[type ?? ''] ?? SOURCES;
    const [source, ...others] = SOURCES.filter((each) => valueFrom[each]);
    if (source === undefined || others.length > 0 || !allowed.includes(source)) {
      const choice =
        allowed.length > 1 ? `exactly one of ${allowed.join(', ')}` : `${allowed.join()} and no other source`;
      at.in('valueFrom').error(`an output of a ${type} template needs ${choice}`);
    }
  }
}

export function checkOutputs(template: Template, at: Place, variables: Variables): void {
  const parameters = at.each('parameters', template.outputs?.parameters);
  const artifacts = at.each('artifacts', template.outputs?.artifacts);
  checkValueNames(template.outputs, at);
  for (const [parameter, place] of parameters) {
    checkOutputSource(parameter, template, place);
    checkExpressionAt(parameter.valueFrom?.expression, place.in('valueFrom', 'expression'), variables);
  }
  for (const [artifact, place] of artifacts) {
    checkArtifactPath(artifact, template, place);
    checkExpressionAt(artifact.fromExpression, place.in('fromExpression'), variables);
  }
  for (const [{ globalName }, place] of [...parameters, ...artifacts]) {
    if (globalName && !hasTags(globalName)) checkName(globalName, VALUE_NAME, place.in('globalName'));
  }
}
