// `successCondition` and `failureCondition`: label selectors whose keys are paths into the object.

import { isRecord, messageOf } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import { matchesSelector, parseSelector, type Requirement, type Selector } from '@/lib/model/selectors';
import type { ResourceTemplate } from '@/lib/model/template';

export type Judge = (object: unknown) => 'succeeded' | 'failed' | 'waiting';

/** Any one part of the failure condition fails the step. Every part of the success condition must hold. */
export function judgeOf({ successCondition, failureCondition }: ResourceTemplate): Judge {
  const success = parse('successCondition', successCondition);
  const failure = parse('failureCondition', failureCondition);
  return (object) => {
    if (failure.some((requirement) => holds(requirement, object))) return 'failed';
    return success.every((requirement) => holds(requirement, object)) ? 'succeeded' : 'waiting';
  };
}

function parse(field: string, text: string | undefined): Selector {
  try {
    return parseSelector(text);
  } catch (cause) {
    throw new Error(`${field}: ${messageOf(cause)}`, { cause });
  }
}

function holds(requirement: Requirement, object: unknown): boolean {
  const value = requirement.key.split('.').reduce(fieldOf, object);
  const text = typeof value === 'string' ? value : value === null ? '' : stringifyJson(value);
  return matchesSelector(value === undefined ? {} : { [requirement.key]: text }, [requirement]);
}

function fieldOf(parent: unknown, key: string): unknown {
  if (Array.isArray(parent)) return parent[Number(key)];
  return isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}
