import type { Budget } from '../budget';
import { unmarshal } from '../json';
import type { Value } from '../value';
import { spendOnJson } from './costs';
import type { CallContext } from './signature';

const REMEMBERED_TEXTS = 16;

const paidFor = new WeakMap<Budget, Map<string, Value>>();

/** A budget reads a text and pays for it once, since a template's tags often each take one field of the same JSON. */
export function readJson({ budget }: CallContext, text: string): Value {
  const values = paidFor.get(budget) ?? new Map<string, Value>();
  const known = values.get(text);
  if (known !== undefined) return known;
  spendOnJson(budget, text);
  const value = unmarshal(text);
  if (values.size >= REMEMBERED_TEXTS) values.clear();
  paidFor.set(budget, values.set(text, value));
  return value;
}
