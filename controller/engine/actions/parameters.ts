import { HeadwayError } from '@/lib/model/errors';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type Parameter, parameterText } from '@/lib/model/template';

export function checkEnum({ name, enum: allowed }: Parameter, value: string): void {
  const texts = allowed?.map(parameterText);
  if (texts?.length && !texts.includes(value)) {
    throw new HeadwayError('Invalid', `parameter '${name}' cannot be '${value}'; it may be ${texts.join(', ')}`);
  }
}

/** `overrides` are `name=value`. `declared` is the spec in force, which knows the enums that a template gives. */
export function withParameters(
  spec: WorkflowSpec,
  overrides: readonly string[] = [],
  declared: WorkflowSpec = spec,
): WorkflowSpec {
  if (overrides.length === 0) return spec;
  const parameters = new Map((spec.arguments?.parameters ?? []).map((parameter) => [parameter.name, parameter]));
  for (const override of overrides) {
    const equals = override.indexOf('=');
    if (equals < 1)
      throw new HeadwayError('Invalid', `expected parameter of the form: NAME=VALUE. Received: ${override}`);
    const [name, value] = [override.slice(0, equals), override.slice(equals + 1)];
    checkEnum(declared.arguments?.parameters?.find((each) => each.name === name) ?? { name }, value);
    const { valueFrom, ...kept } = parameters.get(name) ?? { name };
    parameters.set(name, { ...kept, value });
  }
  return { ...spec, arguments: { ...spec.arguments, parameters: [...parameters.values()] } };
}
