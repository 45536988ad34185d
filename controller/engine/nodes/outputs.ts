import { evaluate, valueText } from '@/lib/language/expr';
import type { Scope } from '@/lib/language/scope';
import { substitute, substituteDeep } from '@/lib/language/tags';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { type Outputs, type Parameter, parameterText, type Template } from '@/lib/model/template';
import type { Pass } from '../pass';
import { bodyScope } from '../scope';
import { TruncatedResultError } from '../scope/truncated-result';
import { resolveArtifact } from '../start/artifacts';
import { NodeFault } from '../types';

function outputValue(pass: Pass, node: RunNode, { name, value, valueFrom = {} }: Parameter, scope: Scope): string {
  const timeAndRandom = pass.timeAndRandom(`${node.name}/${name}`);
  const fill = (text: string): string => substitute(text, scope, timeAndRandom);
  try {
    if (!valueFrom.expression) return fill(valueFrom.parameter ?? parameterText(value ?? valueFrom.default ?? ''));
    const result = evaluate(fill(valueFrom.expression), scope, timeAndRandom);
    if (result === null) throw new NodeFault('its expression gives nil');
    return valueText(result);
  } catch (error) {
    if (error instanceof TruncatedResultError) throw error;
    if (valueFrom.default != null) return fill(parameterText(valueFrom.default));
    throw new NodeFault(`output parameter '${name}' has no value and no default: ${messageOf(error)}`);
  }
}

/** What a steps or DAG template declares as its outputs, taken from the steps or tasks inside it. */
export function templateOutputs(pass: Pass, node: RunNode, { outputs }: Template): Outputs | undefined {
  if (!outputs?.parameters?.length && !outputs?.artifacts?.length) return undefined;
  const scope = bodyScope(pass, node);
  const namesOf = ({
    name,
    globalName,
  }: Pick<Parameter, 'name' | 'globalName'>): Pick<Parameter, 'name' | 'globalName'> =>
    substituteDeep({ name, globalName }, scope, pass.timeAndRandom(node.name));
  return {
    parameters: outputs.parameters?.map((parameter) => ({
      ...namesOf(parameter),
      value: outputValue(pass, node, parameter, scope),
    })),
    artifacts: outputs.artifacts?.flatMap(
      (artifact) =>
        resolveArtifact({ ...artifact, ...namesOf(artifact) }, scope, pass.timeAndRandom(artifact.name)) ?? [],
    ),
  };
}
