// `when` is not expr but govaluate, read after its tags are filled in. A bare word is text; arithmetic is on floats.
import { explained, LanguageError, quoted } from './errors';
import { Budget, type Meter } from './expr/budget';
import { BRACKET_LEVELS, Cursor } from './expr/cursor';
import { matches as matchesPattern } from './expr/library/regex';
import { truncated } from './expr/library/shared';
import { bool, float, list, text } from './expr/library/signature';
import { compare, display, equal, type Value } from './expr/value';
import { tokenizeWhen } from './when-lexer';

/** Operands are evaluated on demand, so `false && x > y` never compares. */
type Operand = (budget: Budget) => Value;
type WhenOperator = (left: Value, right: () => Value, budget: Budget) => Value;

function onFloats(apply: (a: number, b: number) => number): WhenOperator {
  return (left, right) => apply(float(left), float(right()));
}

function onBits(apply: (a: bigint, b: bigint) => bigint): WhenOperator {
  return onFloats((a, b) => Number(BigInt.asIntN(64, apply(truncated(a), truncated(b)))));
}

function matches(left: Value, right: () => Value, budget: Budget): boolean {
  const subject = text(left);
  return matchesPattern(text(right()), subject, budget);
}

function plus(left: Value, operand: () => Value): Value {
  const right = operand();
  if (typeof left === 'string' || typeof right === 'string') return display(left) + display(right);
  return float(left) + float(right);
}

/** From the loosest binding to the tightest. */
const LEVELS: readonly Readonly<Record<string, WhenOperator>>[] = [
  {
    '?': (left, right) => (bool(left) ? right() : null),
    ':': (left, right) => left ?? right(),
    '??': (left, right) => left ?? right(),
  },
  { '||': (left, right) => bool(left) || bool(right()) },
  { '&&': (left, right) => bool(left) && bool(right()) },
  {
    '==': (left, right) => equal(left, right()),
    '!=': (left, right) => !equal(left, right()),
    '<': (left, right) => compare(left, right()) < 0,
    '>': (left, right) => compare(left, right()) > 0,
    '<=': (left, right) => compare(left, right()) <= 0,
    '>=': (left, right) => compare(left, right()) >= 0,
    '=~': matches,
    '!~': (left, right, budget) => !matches(left, right, budget),
    in: (left, right) => list(right()).some((each) => equal(each, left)),
  },
  { '&': onBits((a, b) => a & b), '|': onBits((a, b) => a | b), '^': onBits((a, b) => a ^ b) },
  { '<<': onBits((a, b) => a << BigInt.asUintN(7, b)), '>>': onBits((a, b) => a >> BigInt.asUintN(7, b)) },
  { '+': plus, '-': onFloats((a, b) => a - b) },
  { '*': onFloats((a, b) => a * b), '/': onFloats((a, b) => a / b), '%': onFloats((a, b) => a % b) },
  { '**': onFloats((a, b) => a ** b) },
];

const PREFIXES: Readonly<Record<string, (operand: Value) => Value>> = {
  '!': (operand) => !bool(operand),
  '-': (operand) => (typeof operand === 'bigint' ? -operand : -float(operand)),
  '~': (operand) => Number(~truncated(float(operand))),
};

const BINARY = new Map(
  LEVELS.flatMap((operators, level) => Object.entries(operators).map(([text, apply]) => [text, { level, apply }])),
);

function nextSymbol(cursor: Cursor): string {
  const { kind, text } = cursor.peek();
  return kind === 'symbol' ? text : '';
}

/** By precedence climbing. Operators in a row make a list, so only brackets and tighter operators nest. */
function operation(cursor: Cursor, lowest: number): Operand {
  const first = operand(cursor);
  const rest: [WhenOperator, Operand][] = [];
  for (let next = BINARY.get(nextSymbol(cursor)); next && next.level >= lowest; next = BINARY.get(nextSymbol(cursor))) {
    const { level, apply } = next;
    cursor.next();
    rest.push([apply, cursor.nested(() => operation(cursor, level + 1))]);
  }
  if (rest.length === 0) return first;
  return (budget) => rest.reduce((left, [apply, right]) => apply(left, () => right(budget), budget), first(budget));
}

function group(cursor: Cursor, isList: boolean): Operand {
  const elements = cursor.list(')', () => operation(cursor, 0));
  const [only] = elements;
  return only && elements.length === 1 && !isList ? only : (budget) => elements.map((each) => each(budget));
}

function operand(cursor: Cursor): Operand {
  const prefix = PREFIXES[nextSymbol(cursor)];
  if (prefix) {
    cursor.next();
    const inner = cursor.nested(() => operand(cursor));
    return (budget) => prefix(inner(budget));
  }
  const followsIn = cursor.at('in', -1);
  if (cursor.take('(')) return cursor.nested(() => group(cursor, followsIn), BRACKET_LEVELS);
  if (cursor.peek().kind !== 'literal') throw cursor.unexpected('a value (an empty one needs quotes)');
  const { value = null } = cursor.next();
  return () => value;
}

function invalid<T>(source: string, work: () => T): T {
  return explained(() => `Invalid 'when' expression ${quoted(source)}`, work);
}

/** Refuses bad syntax, and evaluates nothing. */
export function parseWhen(source: string, budget = new Budget()): Operand {
  return invalid(source, () => {
    const cursor = new Cursor(tokenizeWhen(source, budget), source.length);
    const whole = operation(cursor, 0);
    cursor.finish();
    return whole;
  });
}

export function evaluateWhen(substitutedText: string, meter?: Meter): boolean {
  if (substitutedText === '') return true;
  const budget = new Budget(meter);
  const whole = parseWhen(substitutedText, budget);
  return invalid(substitutedText, () => {
    const result = whole(budget);
    if (typeof result === 'boolean') return result;
    throw new LanguageError(`it must give true or false, not ${quoted(display(result))}`);
  });
}
