import { FRESH } from '@/lib/base/spread';
import { Budget } from '@/lib/language/expr/budget';
import { layered, type Scope } from '@/lib/language/scope';
import {
  hasTags,
  mapTexts,
  type SubstituteOptions,
  soleReference,
  substitute,
  substituteDeep,
  substituteSome,
} from '@/lib/language/tags';
import type { Artifact } from '@/lib/model/artifact';
import { hasLocation } from '@/lib/model/artifact-location';
import { isBoundary, type RunNode } from '@/lib/model/node';
import { specOf } from '@/lib/model/run';
import { type Arguments, type Parameter, parameterText, type Template } from '@/lib/model/template';
import { templateOf } from '@/lib/model/templates';
import { identityScope, inputScope, outerScope } from '../scope';
import { declaredValue, type Reader } from '../scope/globals';
import { calleeTagsIn, isForCallee, LEFT_TO_CALLEE, requireResults, UnfilledTags } from '../scope/unfilled';
import { NodeFault } from '../types';
import { resolveArtifact } from './artifacts';

/** The arguments of a call as written, and the variables at the place of the call. */
export interface Given {
  readonly arguments?: Arguments;
  readonly scope: Scope;
}

/** A node whose inputs are being given their values. */
interface Binding {
  readonly reader: Reader;
  readonly node: RunNode;
  readonly given: Given;
  readonly unfilled: UnfilledTags;
  /** For all its inputs together. */
  readonly budget: Budget;
}

function optionsOf({ reader, node, unfilled, budget }: Binding, purpose: string): SubstituteOptions {
  return {
    ...FRESH,
    ...reader.timeAndRandom(`${node.name}/${purpose}`),
    budget,
    onUnfilled(tag, error) {
      if (isForCallee(tag)) return;
      // A hook runs even so: it may have to clean up after the step that failed to give the result.
      if (!node.hook) requireResults(tag, error);
      unfilled.onUnfilled(tag, error);
    },
  };
}

const indexes = new WeakMap<object, ReadonlyMap<string, number> | undefined>();

/** The first place of each name, unless one is computed. Searching for each of thousands would be quadratic. */
function indexOf(list: readonly { name: string }[]): ReadonlyMap<string, number> | undefined {
  if (!indexes.has(list)) {
    const places = list.map(({ name }, place): [string, number] => [name, place]).reverse();
    indexes.set(list, list.some(({ name }) => hasTags(name)) ? undefined : new Map(places));
  }
  return indexes.get(list);
}

function argumentFor<T extends { name: string }>(
  binding: Binding,
  list: readonly T[] = [],
  name: string,
): T | undefined {
  const index = list.length > 1 ? indexOf(list) : undefined;
  if (index) return list[index.get(name) ?? -1];
  return list.find(
    (each) =>
      name === (hasTags(each.name) ? substitute(each.name, binding.given.scope, optionsOf(binding, name)) : each.name),
  );
}

function givenValue(binding: Binding, input: Parameter): string | undefined {
  const { reader, given } = binding;
  const argument = argumentFor(binding, given.arguments?.parameters, input.name);
  if (!argument) return undefined;
  const reference = typeof argument.value === 'string' ? soleReference(argument.value, given.scope) : undefined;
  const hasDefault = (input.default ?? input.value ?? input.valueFrom) != null;
  // An argument that is only an absent output gives way to the input's own default.
  if (hasDefault && reference !== undefined && given.scope.value(reference) === null) return undefined;
  const scope = layered(given.scope, LEFT_TO_CALLEE);
  return declaredValue(reader, argument, (text) => substitute(text, scope, optionsOf(binding, input.name)));
}

/** What a node can read as its inputs are bound. A Retry node has no pod and no attempt number; its attempts do. */
function ownScope(reader: Reader, node: RunNode, parameters: readonly Parameter[] | undefined): Scope {
  const known = layered(inputScope({ inputs: { parameters } }), identityScope(reader, node), outerScope(reader, node));
  return node.type === 'Retry' ? layered(known, LEFT_TO_CALLEE) : known;
}

function bindParameters(binding: Binding, inputs: readonly Parameter[]): Parameter[] {
  const { reader, node } = binding;
  const bound = inputs.map(
    (input): Parameter => ({ ...FRESH, ...input, valueFrom: undefined, value: givenValue(binding, input) }),
  );
  for (const [i, input] of inputs.entries()) {
    const fill = (text: string): string =>
      substitute(text, ownScope(reader, node, bound), optionsOf(binding, input.name));
    const value = bound[i]?.value ?? declaredValue(reader, input, fill);
    if (value === undefined) throw new NodeFault(`inputs.parameters.${input.name} was not supplied`);
    bound[i] = {
      name: input.name,
      value,
      default: input.default == null ? undefined : parameterText(input.default),
      enum: input.enum?.map(parameterText),
      description: input.description,
    };
  }
  return bound;
}

function bindArtifact(binding: Binding, input: Artifact, parameters: readonly Parameter[] | undefined): Artifact {
  const { reader, node, given } = binding;
  const options = optionsOf(binding, input.name);
  const fill = <T>(value: T): T => substituteDeep(value, ownScope(reader, node, parameters), options);
  const argument = argumentFor(binding, given.arguments?.artifacts, input.name);
  const found =
    argument && resolveArtifact({ ...argument, optional: argument.optional || input.optional }, given.scope, options);
  const { name, path, mode, recurseMode, optional } = input;
  if (found && hasLocation(found))
    return { ...found, name, path: fill(path), mode, recurseMode, optional, globalName: undefined };
  if (hasLocation(input) || optional) return fill(input);
  throw new NodeFault(`inputs.artifacts.${name} was not supplied`);
}

/** Whether the author wrote this tag on the way to a node. A tag that came in as data must stay text. */
function isWritten({ run }: Reader, node: RunNode, tag: string): boolean {
  const { arguments: given, hooks, templateDefaults } = specOf(run);
  const templates = [node, ...run.nodes.ancestors(node)].map((each) => templateOf(run, run.nodes, each)?.template);
  const parts = templates.flatMap((template) => [template?.inputs, template?.steps, template?.dag]);
  return [given, hooks, templateDefaults?.inputs, ...parts].some((part) => part && calleeTagsIn(part).has(tag));
}

/** Fills in the tags, such as `{{retries}}`, that the callers of a node had to leave to it. */
export function withCalleeTags(reader: Reader, node: RunNode): RunNode {
  const { inputs } = node;
  if (!inputs || node.type === 'Retry') return node;
  const unfilled = new UnfilledTags(node.unfilled);
  // A steps or DAG template may hand the tag on to a step that has the variable.
  const options = {
    ...FRESH,
    ...reader.timeAndRandom(node.name),
    ...(isBoundary(node) ? { lenient: true } : { onUnfilled: unfilled.onUnfilled }),
  };
  const chosen = (tag: string): boolean => isForCallee(tag) && isWritten(reader, node, tag);
  const filled = mapTexts(inputs, (text) =>
    hasTags(text) ? substituteSome(text, chosen, ownScope(reader, node, inputs.parameters), options) : text,
  );
  return { ...node, inputs: filled, unfilled: unfilled.list };
}

/** A node with its template's inputs bound. From here on they are data: nothing scans them for other tags. */
export function withInputs(reader: Reader, node: RunNode, { inputs }: Template, given: Given): RunNode {
  if (!inputs?.parameters?.length && !inputs?.artifacts?.length) return node;
  const budget = new Budget(reader.meter);
  const binding = { reader, node, given, unfilled: new UnfilledTags(), budget };
  const parameters = inputs.parameters && bindParameters(binding, inputs.parameters);
  const artifacts = inputs.artifacts?.map((input) => bindArtifact(binding, input, parameters));
  return { ...FRESH, ...node, inputs: { parameters, artifacts }, unfilled: binding.unfilled.list };
}
