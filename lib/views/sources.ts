import { type Parameter, parameterText } from '../model/template';
import type { Item } from './item';

/** Where a step's input parameter got its value, to follow the word "from". */
export function inputSource({ call, template, parent, hook }: Item, name: string): string | undefined {
  const given = named(call?.arguments?.parameters, name);
  if (given) return sourceOf(given) ?? 'the call, as written';
  if (!parent && !hook) return 'the workflow’s arguments';
  const declared = named(template?.inputs?.parameters, name);
  return call && declared && (sourceOf(declared) ?? 'the template’s default');
}

export function outputSource({ template }: Item, name: string): string | undefined {
  const declared = named(template?.outputs?.parameters, name);
  return declared && sourceOf(declared);
}

function named(parameters: readonly Parameter[] | undefined, name: string): Parameter | undefined {
  return parameters?.find((parameter) => parameter.name === name);
}

function sourceOf({ value = '', valueFrom = {} }: Parameter): string | undefined {
  const { path, parameter, expression, configMapKeyRef, supplied, jsonPath, jqFilter } = valueFrom;
  if (configMapKeyRef) return `ConfigMap ${configMapKeyRef.name}, key ${configMapKeyRef.key}`;
  if (supplied) return 'a person';
  const text = parameterText(value);
  return path ?? parameter ?? expression ?? jsonPath ?? jqFilter ?? (text.includes('{{') ? text : undefined);
}
