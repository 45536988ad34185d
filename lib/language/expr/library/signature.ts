// Functions declare their parameters as readers, which check each argument and give it its TypeScript type.
import { LanguageError } from '../../errors';
import type { Budget } from '../budget';
import { type Dict, Duration, isDict, isList, isNumeric, type List, Time, typeName, type Value } from '../value';

/** The only impure inputs of an expression. A function that needs one that was not given fails. */
export interface Sources {
  nowMs?: number;
  /** As `Math.random`. */
  random?: () => number;
}

export type Predicate = (element: Value, index: number, accumulator?: Value) => Value;

export interface CallContext extends Sources {
  budget: Budget;
  /** Reads an expression over `#`, which sees no variables. */
  predicate: (source: string) => Predicate;
}

export type Builtin = ((args: readonly Value[], context: CallContext) => Value) & {
  readonly readers?: readonly ArgumentReader<unknown>[];
};
export type FunctionTable = Readonly<Record<string, Builtin>>;
export type ArgumentReader<T> = (value: Value | undefined) => T;
type Readers<Args> = { readonly [Index in keyof Args]: ArgumentReader<Args[Index]> };

function reader<T>(wanted: string, read: (value: Value) => T | undefined): ArgumentReader<T> {
  return (value) => {
    if (value === undefined) throw new LanguageError('not enough arguments');
    const result = read(value);
    if (result === undefined) throw new LanguageError(`expected ${wanted} but got ${typeName(value)}`);
    return result;
  };
}

export const anything: ArgumentReader<Value> = reader('a value', (value) => value);
export const text: ArgumentReader<string> = reader('a string', (value) =>
  typeof value === 'string' ? value : undefined,
);
export const bool: ArgumentReader<boolean> = reader('a bool', (value) =>
  typeof value === 'boolean' ? value : undefined,
);
export const float: ArgumentReader<number> = reader('a number', (value) =>
  isNumeric(value) ? Number(value) : undefined,
);
export const list: ArgumentReader<List> = reader('an array', (value) => (isList(value) ? value : undefined));
export const dict: ArgumentReader<Dict> = reader('a map', (value) => (isDict(value) ? value : undefined));
export const time: ArgumentReader<Time> = reader('a time', (value) => (value instanceof Time ? value : undefined));
export const duration: ArgumentReader<Duration> = reader('a duration', (value) =>
  value instanceof Duration ? value : undefined,
);

/** Takes a whole float too, since every number read from JSON is one. */
export const int: ArgumentReader<bigint> = reader('an int', (value) => {
  if (typeof value === 'bigint') return value;
  return typeof value === 'number' && Number.isSafeInteger(value) ? BigInt(value) : undefined;
});

/** An int that serves as a length or a position. */
export const count: ArgumentReader<number> = (value) => Number(int(value));

export function optional<T>(read: ArgumentReader<T>): ArgumentReader<T | undefined> {
  return (value) => (value === undefined ? undefined : read(value));
}

function readAll<Args extends unknown[]>(readers: Readers<Args>, args: readonly Value[]): Args {
  return readers.map((read, index) => read(args[index])) as Args;
}

export function fn<Args extends unknown[]>(readers: Readers<Args>, body: (...args: Args) => Value): Builtin {
  return contextual(readers, (_, ...args) => body(...args));
}

/** For a function that needs the clock, randomness or the budget. */
export function contextual<Args extends unknown[]>(
  readers: Readers<Args>,
  body: (context: CallContext, ...args: Args) => Value,
): Builtin {
  const call: Builtin = (args, context) => {
    if (args.length > readers.length) throw new LanguageError('too many arguments');
    return body(context, ...readAll(readers, args));
  };
  return Object.assign(call, { readers });
}

/** `body` takes the arguments past the fixed ones first, as one array. */
export function variadic<Args extends unknown[], Rest>(
  readers: Readers<Args>,
  readRest: ArgumentReader<Rest>,
  body: (rest: Rest[], ...args: Args) => Value,
): Builtin {
  return (args) => body(args.slice(readers.length).map(readRest), ...readAll(readers, args));
}

const ZERO_VALUES = new Map<unknown, Value>([
  [text, ''],
  [bool, false],
  [float, 0],
  [int, 0n],
  [count, 0n],
  [dict, new Map()],
]);

/** expr calls a Go function that is not one of its own with the parameter's zero value in place of nil. */
export function takingNilAsZero(builtin: Builtin): Builtin {
  return (args, context) =>
    builtin(
      args.map((each, index) => each ?? ZERO_VALUES.get(builtin.readers?.[index]) ?? null),
      context,
    );
}
