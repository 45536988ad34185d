import { LanguageError } from '../../../errors';
import { checkSize } from '../../budget';
import { wrapped } from '../../value';
import {
  type Builtin,
  type CallContext,
  contextual,
  count,
  type FunctionTable,
  float,
  fn,
  optional,
  text,
  variadic,
} from '../signature';
import { looseFloat, looseInt, looseText } from './casts';

/** Sprig does its float arithmetic in decimal, so 0.1 + 0.2 is 0.3. */
const DECIMAL_DIGITS = 15;
/** Of making one number of a sequence, and writing it out. */
const NUMBER_STEPS = 5;

function overInts(step: (a: bigint, b: bigint) => bigint): Builtin {
  return variadic([looseInt], looseInt, (rest, first) => wrapped(rest.reduce((a, b) => wrapped(step(a, b)), first)));
}

function overFloats(step: (a: number, b: number) => number): Builtin {
  return variadic([looseFloat], looseFloat, (rest, first) => rest.reduce((a, b) => step(a, b), first));
}

function inDecimal(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(DECIMAL_DIGITS));
}

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new LanguageError('divide by zero');
  return value;
}

/** From `start` up to, and not including, `stop`. */
function steps({ budget }: CallContext, start: number, stop: number, step: number): bigint[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  checkSize(length);
  budget.spend(length * NUMBER_STEPS);
  return Array.from({ length }, (_, index) => BigInt(start + index * step));
}

/** As the shell's `seq`. */
function sequence(context: CallContext, bounds: readonly number[]): string {
  const last = bounds.at(-1);
  if (last === undefined || bounds.length > 3) return '';
  const [first = 1, given] = bounds.slice(0, -1);
  const direction = last < first ? -1 : 1;
  return steps(context, first, last + direction, given ?? direction).join(' ');
}

function rounded(value: number, places: number, threshold = 0.5): number {
  const scale = 10 ** places;
  const scaled = value * scale;
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

const max = overInts((a, b) => (a > b ? a : b));

export const NUMBERS: FunctionTable = {
  int: fn([looseInt], BigInt),
  int64: fn([looseInt], BigInt),
  float64: fn([looseFloat], Number),
  atoi: fn([text], (digits) => (/^[+-]?\d{1,18}$/.test(digits) ? BigInt(digits) : 0n)),
  toDecimal: fn([looseText], (octal) => (/^[0-7]{1,20}$/.test(octal) ? BigInt(`0o${octal}`) : 0n)),
  add: overInts((a, b) => a + b),
  add1: fn([looseInt], (value) => wrapped(value + 1n)),
  sub: fn([looseInt, looseInt], (a, b) => wrapped(a - b)),
  mul: overInts((a, b) => a * b),
  div: fn([looseInt, looseInt], (a, b) => a / divisor(b)),
  mod: fn([looseInt, looseInt], (a, b) => a % divisor(b)),
  max,
  biggest: max,
  min: overInts((a, b) => (a < b ? a : b)),
  addf: overFloats((a, b) => inDecimal(a + b)),
  add1f: fn([looseFloat], (value) => inDecimal(value + 1)),
  subf: overFloats((a, b) => inDecimal(a - b)),
  mulf: overFloats((a, b) => inDecimal(a * b)),
  divf: overFloats((a, b) => Number((a / divisor(b)).toFixed(16))),
  maxf: overFloats(Math.max),
  minf: overFloats(Math.min),
  ceil: fn([looseFloat], Math.ceil),
  floor: fn([looseFloat], Math.floor),
  round: fn([looseFloat, count, optional(float)], rounded),
  until: contextual([count], (context, stop) => steps(context, 0, stop, stop < 0 ? -1 : 1)),
  untilStep: contextual([count, count, count], steps),
  seq: (args, context) => sequence(context, args.map(count)),
};
