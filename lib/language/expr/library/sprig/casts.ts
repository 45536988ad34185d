// Sprig takes almost any value for a number or a text, and gives zero where it can make no sense of one.

import { Duration, display, isDict, isList, isNumeric, type Value, wrapped } from '../../value';
import { truncated } from '../shared';
import { type ArgumentReader, anything, type FunctionTable } from '../signature';

export const looseText: ArgumentReader<string> = (value) => display(anything(value));

export const looseInt: ArgumentReader<bigint> = (argument) => {
  const value = anything(argument);
  if (isNumeric(value)) return truncated(value);
  if (typeof value === 'boolean') return BigInt(value);
  const form = /^([+-]?)(0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[oO]?[0-7]{1,22}|0|[1-9]\d{0,19})(?:\.0+)?$/;
  const [, sign, digits = '0'] = (typeof value === 'string' && form.exec(value)) || [];
  const result = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  return wrapped(result) === result ? result : 0n;
};

export const looseFloat: ArgumentReader<number> = (argument) => {
  const value = anything(argument);
  if (typeof value === 'string') return /^[+-]?[\d.][\d.eE+-]*$/.test(value) ? Number(value) || 0 : 0;
  return isNumeric(value) || typeof value === 'boolean' ? Number(value) : 0;
};

export const looseTexts: ArgumentReader<string[]> = (argument) => {
  const value = anything(argument);
  return (isList(value) ? value : [value]).filter((each) => each !== null).map(display);
};

/** Whether it is its type's zero. */
export function isEmpty(value: Value): boolean {
  if (isList(value)) return value.length === 0;
  if (isDict(value)) return value.size === 0;
  return value instanceof Duration ? value.ns === 0n : !value;
}

/** The same functions under other names: `base` becomes `osBase`. */
export function prefixed(prefix: string, library: FunctionTable): FunctionTable {
  const renamed = (name: string): string => prefix + name.charAt(0).toUpperCase() + name.slice(1);
  return Object.fromEntries(Object.entries(library).map(([name, builtin]) => [renamed(name), builtin]));
}
