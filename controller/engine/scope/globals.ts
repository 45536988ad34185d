import { explained } from '@/lib/language/errors';
import { Budget } from '@/lib/language/expr/budget';
import { layered, type Scope, scopeOf } from '@/lib/language/scope';
import { STRFTIME_CHARACTERS, strftime } from '@/lib/language/strftime';
import { type SubstituteOptions, substitute } from '@/lib/language/tags';
import { ANNOTATION } from '@/lib/model/labels';
import { isStep } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { type Parameter, parameterText } from '@/lib/model/template';
import { toTimestamp } from '@/lib/model/time';
import { attemptOf } from '../attempt';
import type { Pass } from '../pass';
import { seededRandom } from '../random';
import { NodeFault } from '../types';
import { argumentScope, lazyScope, scopeUnder, type Values } from './lazy';

const CREATED = 'workflow.creationTimestamp';
const PARAMETERS = 'workflow.parameters';
/** The steps of filling in an argument. They grow along a chain of arguments, which bounds its length. */
const ARGUMENT_STEPS = 100;

/** What reading variables takes. A pass is one; so is a stored run with no library, for those who only look. */
export type Reader = Pick<Pass, 'run' | 'nowMs' | 'library' | 'timeAndRandom'> & Partial<Pick<Pass, 'meter'>>;

/** The variables that cannot change while a run goes on, and cost nothing to list. */
function listFixedGlobals(run: Run): Record<string, string> {
  const { name, namespace, uid, creationTimestamp, annotations } = run.metadata;
  const spec = specOf(run);
  const createdMs = Date.parse(creationTimestamp);
  return {
    'workflow.name': name,
    'workflow.namespace': namespace,
    'workflow.uid': uid,
    'workflow.mainEntrypoint': spec.entrypoint ?? '',
    'workflow.serviceAccountName': spec.serviceAccountName ?? '',
    'workflow.priority': String(spec.priority ?? 0),
    'workflow.scheduledTime': annotations?.[ANNOTATION.scheduledTime] ?? toTimestamp(createdMs),
    [CREATED]: toTimestamp(createdMs),
    [`${CREATED}.RFC3339`]: toTimestamp(createdMs),
    ...Object.fromEntries(STRFTIME_CHARACTERS.map((each) => [`${CREATED}.${each}`, strftime(`%${each}`, createdMs)])),
  };
}

/** By the spec, since each write makes new metadata. */
const fixedBySpec = new WeakMap<object, { identity: string; values: Record<string, string> }>();

export function fixedGlobals(run: Run): Record<string, string> {
  const { name, namespace, uid, creationTimestamp, annotations } = run.metadata;
  const identity = [name, namespace, uid, creationTimestamp, annotations?.[ANNOTATION.scheduledTime]].join('/');
  let known = fixedBySpec.get(specOf(run));
  if (known?.identity !== identity) {
    known = { identity, values: listFixedGlobals(run) };
    fixedBySpec.set(specOf(run), known);
  }
  return known.values;
}

function mapScope(root: string, map: StringMap = {}): Scope {
  const values: Values = Object.fromEntries(Object.entries(map).map(([key, value]) => [`${root}.${key}`, value]));
  const json = JSON.stringify(Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1))));
  return scopeOf({ ...values, [root]: json, [`${root}.json`]: json });
}

/** A parameter's own value, or the one that it takes from a ConfigMap. `fill` fills in the tags of what the user wrote. */
export function declaredValue(
  reader: Reader,
  parameter: Parameter,
  fill: (text: string) => string,
): string | undefined {
  const { value, valueFrom } = parameter;
  if (value != null) return fill(parameterText(value));
  const ref = valueFrom?.configMapKeyRef;
  if (!ref) return parameter.default == null ? undefined : fill(parameterText(parameter.default));
  const [name, key] = [fill(ref.name), fill(ref.key)];
  const stored = reader.library.configMapValue(name, key);
  const fallback = valueFrom.default ?? parameter.default;
  if (stored !== undefined || fallback != null) return stored ?? fill(parameterText(fallback ?? ''));
  throw new NodeFault(
    `parameter '${parameter.name}' needs the key '${key}' of the ConfigMap '${name}', which is not there`,
  );
}

/** An argument has one value for the whole run, so its clock stands at the run's creation. */
function argumentOptions({ metadata, status }: Run, name: string, budget: Budget): SubstituteOptions {
  const random = seededRandom(`${status.argumentSeed}/${metadata.uid}/${name}`);
  return { nowMs: Date.parse(metadata.creationTimestamp), random, lenient: true, budget };
}

const NO_PARAMETERS: readonly Parameter[] = [];
const indexes = new WeakMap<readonly Parameter[], ReadonlyMap<string, Parameter>>();

/** By the name of its variable. Remembered, since every step that reads one makes a scope of its own. */
function indexOf(parameters: readonly Parameter[]): ReadonlyMap<string, Parameter> {
  const index = indexes.get(parameters) ?? new Map(parameters.map((each) => [`${PARAMETERS}.${each.name}`, each]));
  indexes.set(parameters, index);
  return index;
}

/** A workflow's argument may use other globals, other arguments too, as long as none leads back to it. */
function parameterScope(reader: Reader, resolving: readonly string[], shared: Budget | undefined): Scope {
  const parameters = specOf(reader.run).arguments?.parameters ?? NO_PARAMETERS;
  const budget = shared ?? new Budget(reader.meter);
  const values = new Map<string, string | undefined>();
  const fill = (name: string, text: string): string => {
    if (!text.includes('{{')) return text;
    budget.spend(ARGUMENT_STEPS * (1 + resolving.length));
    const scope = globalScope(reader, [...resolving, name], budget);
    const filled = substitute(text, scope, argumentOptions(reader.run, name, budget));
    // A lenient tag stays as text whatever went wrong, but a spent budget must not pass for a value.
    explained(
      () => name,
      () => budget.spend(0),
    );
    return filled;
  };
  const value = (name: string): string | undefined => {
    const parameter = indexOf(parameters).get(name);
    if (!parameter || resolving.includes(name)) return undefined;
    if (!values.has(name))
      values.set(
        name,
        declaredValue(reader, parameter, (text) => fill(name, text)),
      );
    return values.get(name);
  };
  const names = (prefix: string): string[] =>
    [...indexOf(parameters).keys()].filter((name) => name.startsWith(`${prefix}.`));
  const json = (): string =>
    JSON.stringify(parameters.map((each) => ({ ...each, value: value(`${PARAMETERS}.${each.name}`) })));
  return layered(lazyScope({ [PARAMETERS]: json, [`${PARAMETERS}.json`]: json }), { value, names });
}

/** As hooks and the exit handler see it: final as soon as the entrypoint has ended. */
function statusOf({ status, nodes, metadata }: Run): string {
  const root = nodes.get(metadata.name);
  if (root?.daemoned) return 'Succeeded';
  if (root && hasEnded(root.phase)) return isFailure(root.phase) ? root.phase : 'Succeeded';
  return status.halt ? 'Failed' : status.phase;
}

function failuresOf(run: Run): string {
  const failures = [...run.nodes.all()]
    .filter(({ phase }) => isFailure(phase))
    .sort(
      (a, b) =>
        (a.finishedMs ?? 0) - (b.finishedMs ?? 0) || b.name.length - a.name.length || (a.name < b.name ? -1 : 1),
    )
    .map((node) => ({
      displayName: node.displayName,
      message: node.message ?? '',
      templateName: node.templateRef?.template ?? node.templateName ?? '',
      phase: node.phase,
      podName: isStep(node) ? attemptOf(run, node).podName : node.id,
      finishedAt: toTimestamp(node.finishedMs ?? node.startedMs),
    }));
  // Argo quotes the list once more, and users' scripts rely on that.
  return JSON.stringify(failures.length > 0 ? JSON.stringify(failures) : 'null');
}

export function globalScope(reader: Reader, resolving: readonly string[] = [], budget?: Budget): Scope {
  return scopeUnder('workflow', () => {
    const { run, nowMs } = reader;
    const { startedMs = nowMs, finishedMs = nowMs } = run.status;
    return layered(
      scopeUnder('workflow.parameters', () => parameterScope(reader, resolving, budget)),
      scopeUnder('workflow.outputs', () => argumentScope('workflow.outputs', run.status.outputs)),
      scopeUnder('workflow.labels', () => mapScope('workflow.labels', run.metadata.labels)),
      scopeUnder('workflow.annotations', () => mapScope('workflow.annotations', run.metadata.annotations)),
      scopeOf(fixedGlobals(run)),
      lazyScope({
        'workflow.status': () => statusOf(run),
        'workflow.failures': () => failuresOf(run),
        'workflow.duration': () => ((finishedMs - startedMs) / 1000).toFixed(6),
      }),
    );
  });
}
