import { layered, type Scope } from '@/lib/language/scope';
import { soleReference, substitute, substituteDeep } from '@/lib/language/tags';
import type { Artifact } from '@/lib/model/artifact';
import { hasLocation } from '@/lib/model/artifact-location';
import type { RunNode } from '@/lib/model/node';
import { type Arguments, type Parameter, parameterText, type Template } from '@/lib/model/template';
import { identityScope, inputScope, outerScope } from '../scope';
import { declaredValue, type Reader } from '../scope/globals';
import { NodeFault } from '../types';
import { resolveArtifact } from './artifacts';

/** The arguments of a call as written, and the variables at the place of the call. */
export interface Given {
  readonly arguments?: Arguments;
  readonly scope: Scope;
}

function givenValue(reader: Reader, node: RunNode, input: Parameter, given: Given): string | undefined {
  const argument = given.arguments?.parameters?.find(({ name }) => name === input.name);
  if (!argument) return undefined;
  const reference = typeof argument.value === 'string' ? soleReference(argument.value) : undefined;
  const hasDefault = (input.default ?? input.value ?? input.valueFrom) != null;
  // An argument that is only an absent output gives way to the input's own default.
  if (hasDefault && reference !== undefined && given.scope.value(reference) === null) return undefined;
  return declaredValue(reader, argument, (text) =>
    substitute(text, given.scope, reader.timeAndRandom(`${node.name}/${input.name}`)),
  );
}

/** An input's default may use the inputs that have a value, what the node knows of itself, and what is around it. */
function ownValue(reader: Reader, node: RunNode, input: Parameter, others: readonly Parameter[]): string | undefined {
  const scope = layered(
    inputScope({ inputs: { parameters: others } }),
    identityScope(reader, node),
    outerScope(reader, node),
  );
  // A Retry node has no pod and no attempt number. Its attempts fill those in.
  const options = { ...reader.timeAndRandom(`${node.name}/${input.name}`), lenient: node.type === 'Retry' };
  return declaredValue(reader, input, (text) => substitute(text, scope, options));
}

function bindParameters(reader: Reader, node: RunNode, inputs: readonly Parameter[], given: Given): Parameter[] {
  const bound = inputs.map(
    (input): Parameter => ({ ...input, valueFrom: undefined, value: givenValue(reader, node, input, given) }),
  );
  for (const [i, input] of inputs.entries()) {
    const value = bound[i]?.value ?? ownValue(reader, node, input, bound);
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

function bindArtifact(reader: Reader, node: RunNode, input: Artifact, given: Given): Artifact {
  const scope = layered(inputScope(node), identityScope(reader, node), outerScope(reader, node));
  const own = substituteDeep(input, scope, { ...reader.timeAndRandom(node.name), lenient: node.type === 'Retry' });
  const argument = given.arguments?.artifacts?.find(({ name }) => name === input.name);
  const found =
    argument && resolveArtifact(reader, { ...argument, optional: argument.optional || input.optional }, given.scope);
  const { name, path, mode, recurseMode, optional } = own;
  if (found && hasLocation(found)) return { ...found, name, path, mode, recurseMode, optional, globalName: undefined };
  if (hasLocation(own) || optional) return own;
  throw new NodeFault(`inputs.artifacts.${name} was not supplied`);
}

/** A template's inputs with their values. From here on they are data: nothing scans them for tags again. */
export function bindInputs(reader: Reader, node: RunNode, { inputs }: Template, given: Given): Arguments | undefined {
  if (!inputs?.parameters?.length && !inputs?.artifacts?.length) return undefined;
  const parameters = inputs.parameters && bindParameters(reader, node, inputs.parameters, given);
  const withParameters = { ...node, inputs: { parameters } };
  return {
    parameters,
    artifacts: inputs.artifacts?.map((input) => bindArtifact(reader, withParameters, input, given)),
  };
}

/** An attempt has its Retry node's inputs, but for defaults that speak of the attempt, such as `{{retries}}`. */
export function attemptInputs(
  reader: Reader,
  retry: RunNode,
  attempt: RunNode,
  { inputs }: Template,
): Arguments | undefined {
  const bound = retry.inputs?.parameters;
  if (!bound) return retry.inputs;
  const parameters = bound.map((parameter) => {
    const input = inputs?.parameters?.find(({ name }) => name === parameter.name);
    const isOpen = input && parameterText(parameter.value ?? '').includes('{{');
    const isOwnDefault = isOpen && ownValue(reader, retry, input, bound) === parameter.value;
    return isOwnDefault ? { ...parameter, value: ownValue(reader, attempt, input, bound) } : parameter;
  });
  return { ...retry.inputs, parameters };
}
