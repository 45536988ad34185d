// `when` is not expr but govaluate, read after its tags are filled in. A bare word is text; arithmetic is on floats.
import { explained, LanguageError, quoted } from './errors';
import { Budget } from './expr/budget';
import { Cursor } from './expr/cursor';
import { regexFor } from './expr/library/regex';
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
  return regexFor(text(right()), subject, budget).matcher(subject).find();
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

function symbolIn<T>(table: Readonly<Record<string, T>>, cursor: Cursor): T | undefined {
  const found = cursor.peek().kind === 'symbol' ? table[cursor.peek().text] : undefined;
  if (found) cursor.next();
  return found;
}

function operation(cursor: Cursor, level: number): Operand {
  const operators = LEVELS[level];
  if (!operators) return operand(cursor);
  return cursor.nested(() => {
    const first = operation(cursor, level + 1);
    const rest: [WhenOperator, Operand][] = [];
    for (let apply = symbolIn(operators, cursor); apply; apply = symbolIn(operators, cursor)) {
      rest.push([apply, operation(cursor, level + 1)]);
    }
    return (budget) => rest.reduce((left, [apply, right]) => apply(left, () => right(budget), budget), first(budget));
  });
}

function group(cursor: Cursor, isList: boolean): Operand {
  const elements = cursor.list(')', () => operation(cursor, 0));
  const [only] = elements;
  return only && elements.length === 1 && !isList ? only : (budget) => elements.map((each) => each(budget));
}

function operand(cursor: Cursor): Operand {
  const prefix = symbolIn(PREFIXES, cursor);
  if (prefix) {
    const inner = cursor.nested(() => operand(cursor));
    return (budget) => prefix(inner(budget));
  }
  const followsIn = cursor.at('in', -1);
  if (cursor.take('(')) return group(cursor, followsIn);
  if (cursor.peek().kind !== 'literal') throw cursor.unexpected('a value (an empty one needs quotes)');
  const { value = null } = cursor.next();
  return () => value;
}

function invalid<T>(source: string, work: () => T): T {
  return explained(() => `Invalid 'when' expression ${quoted(source)}`, work);
}

/** Refuses bad syntax, and evaluates nothing. */
export function parseWhen(source: string): Operand {
  return invalid(source, () => {
    const cursor = new Cursor(tokenizeWhen(source), source.length);
    const whole = operation(cursor, 0);
    cursor.finish();
    return whole;
  });
}

export function evaluateWhen(substitutedText: string): boolean {
  if (substitutedText === '') return true;
  const whole = parseWhen(substitutedText);
  return invalid(substitutedText, () => {
    const result = whole(new Budget());
    if (typeof result === 'boolean') return result;
    throw new LanguageError(`it must give true or false, not ${quoted(display(result))}`);
  });
}
