import type { Artifact } from '../model/artifact';
import { storeOf } from '../model/artifact-location';
import { isRecord, sameData } from '../model/json';
import type { WorkflowSpec } from '../model/manifest';
import { type Arguments, type Parameter, TEMPLATE_TYPES, type Template, templateType } from '../model/template';

type PlainObject = Record<string, unknown>;

const BY_NAME = [
  ['containers', 'initContainers', 'ephemeralContainers', 'sidecars', 'env', 'volumes', 'imagePullSecrets'],
  ['resourceClaims', 'schedulingGates', 'templates', 'tasks', 'parameters', 'artifacts'],
].flat();

/** The lists that merge element by element, and the field that identifies an element. Any other list is replaced. */
const POD_KEYS: ReadonlyMap<string, string> = new Map([
  ...BY_NAME.map((list) => [list, 'name'] as const),
  ['volumeMounts', 'mountPath'],
  ['volumeDevices', 'devicePath'],
  ['ports', 'containerPort'],
  ['hostAliases', 'ip'],
  ['topologySpreadConstraints', 'topologyKey'],
]);
/** A pod's tolerations are replaced as a whole, but Argo merges its own. */
const ARGO_KEYS: ReadonlyMap<string, string> = new Map([...POD_KEYS, ['tolerations', 'key']]);

interface Rules {
  keys: ReadonlyMap<string, string>;
  /** Whether a value in the patch says nothing. Otherwise `null` deletes a field, and `[]` empties a list. */
  isUnset(value: unknown, field: string): boolean;
}

const PATCH_RULES: Rules = { keys: POD_KEYS, isUnset: (value) => value === undefined };
/** Argo merges specs that have been through Go's structs, which keep no empty field but a parameter's text. */
const SPEC_RULES: Rules = {
  keys: ARGO_KEYS,
  isUnset: (value, field) =>
    value == null ||
    (Array.isArray(value) && value.length === 0) ||
    (value === '' && field !== 'value' && field !== 'default'),
};

/** Kubernetes' order: the patch's elements as it lists them, and the others as near their old places as can be. */
function interleave(
  kept: readonly unknown[],
  patched: readonly unknown[],
  placeOf: (each: unknown) => number,
): unknown[] {
  const result: unknown[] = [];
  let next = 0;
  for (const element of patched) {
    while (next < kept.length && placeOf(kept[next]) < placeOf(element)) result.push(kept[next++]);
    result.push(element);
  }
  return [...result, ...kept.slice(next)];
}

function mergeList(base: readonly unknown[], patch: readonly unknown[], key: string, rules: Rules): unknown[] {
  const directiveOf = (each: unknown): unknown => (isRecord(each) ? each.$patch : undefined);
  const idOf = (each: unknown): unknown => (isRecord(each) ? each[key] : each);
  const elements = patch.filter((each) => directiveOf(each) === undefined);
  if (patch.some((each) => directiveOf(each) === 'replace')) return elements;
  const places = new Map(base.map((each, index) => [idOf(each), index]));
  const placeOf = (each: unknown): number => places.get(idOf(each)) ?? -1;
  const named = new Set(patch.map(idOf));
  const kept = base.filter((each) => !named.has(idOf(each)));
  const patched = elements.map((each) => mergeValue(base[placeOf(each)], each, '', rules));
  return interleave(kept, patched, placeOf);
}

function mergeFields(base: PlainObject, patch: PlainObject, rules: Rules): PlainObject {
  const { $patch, $retainKeys } = patch;
  const result = new Map($patch === 'replace' ? [] : Object.entries(base));
  for (const [field, value] of Object.entries(patch)) {
    if (field.startsWith('$') || rules.isUnset(value, field)) continue;
    if (value === null || (isRecord(value) && value.$patch === 'delete')) result.delete(field);
    else result.set(field, mergeValue(result.get(field), value, field, rules));
  }
  for (const [field, value] of result) {
    const unwanted = patch[`$deleteFromPrimitiveList/${field}`];
    if (Array.isArray($retainKeys) && !$retainKeys.includes(field)) result.delete(field);
    else if (Array.isArray(unwanted) && Array.isArray(value)) {
      result.set(
        field,
        value.filter((each) => !unwanted.some((other) => sameData(each, other))),
      );
    }
  }
  return Object.fromEntries(result);
}

function mergeValue(base: unknown, patch: unknown, field: string, rules: Rules): unknown {
  const holdsData = rules === SPEC_RULES && (base === undefined || field === 'value' || field === 'default');
  if (holdsData) return patch;
  if (isRecord(patch)) return mergeFields(isRecord(base) ? base : {}, patch, rules);
  const key = rules.keys.get(field);
  if (key === undefined || !Array.isArray(patch)) return patch;
  return mergeList(Array.isArray(base) ? base : [], patch, key, rules);
}

/** Kubernetes' strategic merge patch, with its `$patch`, `$retainKeys` and `$deleteFromPrimitiveList` directives. */
export function strategicMerge<T>(base: T, patch: unknown): T {
  return patch == null ? base : (mergeValue(base, patch, '', PATCH_RULES) as T);
}

function over<T extends object>(weaker: T, stronger: T): T {
  return mergeValue(weaker, stronger, '', SPEC_RULES) as T;
}

/** Defaults for the body of another type of template do not apply. */
export function withTemplateDefaults(template: Template, defaults: Template | undefined): Template {
  if (!defaults) return template;
  const type = templateType(template);
  const foreign = new Set<string>(TEMPLATE_TYPES.filter((each) => each !== type));
  return over<Template>(
    Object.fromEntries(Object.entries(defaults).filter(([field]) => !foreign.has(field))),
    template,
  );
}

function hasValue(parameter: Parameter): boolean {
  return parameter.value != null || parameter.default != null || parameter.valueFrom != null;
}

function byName<T extends { name: string }>(elements: readonly T[] | undefined): Map<string, T> {
  return new Map(elements?.map((each) => [each.name, each]));
}

/** An artifact keeps the weaker one's details only when both are in the same kind of store. */
function overridingArtifact(merged: Artifact, own: Artifact): Artifact {
  const store = storeOf(own)?.name;
  return store ? { ...own, [store]: Reflect.get(merged, store) } : own;
}

/** An argument that gives a value stands whole, so that a `value` is never mixed with a weaker `valueFrom`. */
function joinArguments(merged: Arguments, stronger: Arguments): Arguments {
  const parameters = byName(stronger.parameters?.filter(hasValue));
  const artifacts = byName(stronger.artifacts);
  const result = { ...merged };
  if (merged.parameters) result.parameters = merged.parameters.map((each) => parameters.get(each.name) ?? each);
  if (merged.artifacts) {
    result.artifacts = merged.artifacts.map((each) => overridingArtifact(each, artifacts.get(each.name) ?? each));
  }
  return result;
}

function joinTwo(weaker: WorkflowSpec | undefined, stronger: WorkflowSpec): WorkflowSpec {
  if (!weaker) return stronger;
  const { suspend: _onlyTheWorkflowSuspends, ...inherited } = weaker;
  const joined = over<WorkflowSpec>(inherited, stronger);
  if (joined.hooks) joined.hooks = { ...weaker.hooks, ...stronger.hooks };
  if (joined.arguments && stronger.arguments) joined.arguments = joinArguments(joined.arguments, stronger.arguments);
  return joined;
}

/** The workflow beats its template, which beats the controller's defaults. */
export function joinSpecs(
  workflowSpec: WorkflowSpec,
  templateSpec: WorkflowSpec | undefined,
  defaultsSpec: WorkflowSpec | undefined,
): WorkflowSpec {
  return joinTwo(defaultsSpec, joinTwo(templateSpec, workflowSpec));
}
