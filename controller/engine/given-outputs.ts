// The outputs of a step that a person skips. What the step itself left may be half written, so none of it is used.
import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { HeadwayError } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { type Outputs, parameterText } from '@/lib/model/template';
import { isOutputRead } from './nodes/result-readers';
import type { Pass } from './pass';
import { fillFor } from './scope';
import { templateFor } from './templates';

/** `given` with the archived logs among a step's own outputs. */
export function withLogsOf(own: Outputs | undefined, given: Outputs | undefined): Outputs | undefined {
  const logs = own?.artifacts?.filter(({ name, path }) => !path && name.endsWith('-logs')) ?? [];
  return logs.length > 0 ? { ...given, artifacts: [...(given?.artifacts ?? []), ...logs] } : given;
}

/** `values` are by the name of a parameter or an artifact, or `result`. Throws Invalid if a needed one is missing. */
export function givenOutputs(pass: Pass, node: RunNode, values: StringMap): Outputs {
  const { parameters = [], artifacts = [] } = fillFor(pass, node, templateFor(pass.run, node).template.outputs) ?? {};
  const declared = [...parameters, ...artifacts].map(({ name }) => name);
  const known = [...declared, 'result'];
  for (const name of Object.keys(values).filter((each) => !known.includes(each))) {
    throw new HeadwayError(
      'Invalid',
      `${quoted(node.displayName)} has no output ${quoted(name)}${guidance(name, known)}`,
    );
  }

  const given = new Map(Object.entries(values));
  const outputs = {
    exitCode: node.type === 'Pod' ? '0' : undefined,
    result: declared.includes('result') ? undefined : given.get('result'),
    parameters: parameters.flatMap(({ name, globalName, ...written }) => {
      const value = given.get(name) ?? written.value ?? written.valueFrom?.default ?? written.default;
      return value == null ? [] : { name, globalName, value: parameterText(value) };
    }),
    artifacts: artifacts.flatMap(({ name, globalName }) => {
      const data = given.get(name);
      return data === undefined ? [] : { name, globalName, raw: { data } };
    }),
  };
  const lacks = (
    kind: 'parameters' | 'artifacts',
    { name, globalName }: { name: string; globalName?: string },
  ): boolean =>
    !outputs[kind].some((each) => each.name === name) &&
    (globalName !== undefined || isOutputRead(pass.run, node, `${kind}.${name}`));
  const missing = [
    ...parameters.filter((each) => lacks('parameters', each)),
    ...artifacts.filter((each) => !each.optional && lacks('artifacts', each)),
    ...(!given.has('result') && isOutputRead(pass.run, node, 'result') ? [{ name: 'result' }] : []),
  ].map(({ name }) => quoted(name));
  if (missing.length > 0) {
    throw new HeadwayError(
      'Invalid',
      `to skip ${quoted(node.displayName)}, give the outputs that the rest of the workflow reads: ${missing.join(', ')}`,
    );
  }
  return outputs;
}
