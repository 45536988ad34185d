import { LanguageError } from '../errors';
import { type Budget, bounded, checkSize, READING, stepsFor } from './budget';
import { spendOnSearch } from './library/costs';
import { matches } from './library/regex';
import { int } from './library/signature';
import { compare, Duration, equal, isDict, isList, isNumeric, Time, typeName, type Value, wrapped } from './value';

/** `undefined` means that the operator does not take these types. */
type Operator = (left: Value, right: Value, budget: Budget) => Value | undefined;

function arithmetic(ints: (a: bigint, b: bigint) => bigint, floats: (a: number, b: number) => number): Operator {
  return (a, b) => {
    if (typeof a === 'bigint' && typeof b === 'bigint') return wrapped(ints(a, b));
    return isNumeric(a) && isNumeric(b) ? floats(Number(a), Number(b)) : undefined;
  };
}

const sum = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
const difference = arithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);
const product = arithmetic(
  (a, b) => a * b,
  (a, b) => a * b,
);

const add: Operator = (a, b, budget) => {
  if (typeof a === 'string' && typeof b === 'string') return bounded(a + b);
  if (a instanceof Duration && b instanceof Time) return add(b, a, budget);
  if (a instanceof Time && b instanceof Duration) return new Time({ ns: a.ns + b.ns, zone: a.zone });
  if (a instanceof Duration && b instanceof Duration) return new Duration(wrapped(a.ns + b.ns));
  return sum(a, b, budget);
};

const subtract: Operator = (a, b, budget) => {
  if (a instanceof Time && b instanceof Time) return new Duration(a.ns - b.ns);
  return b instanceof Duration ? add(a, new Duration(-b.ns), budget) : difference(a, b, budget);
};

const multiply: Operator = (a, b, budget) => {
  if (b instanceof Duration && isNumeric(a)) return multiply(b, a, budget);
  if (!(a instanceof Duration)) return product(a, b, budget);
  return typeof b === 'bigint' ? new Duration(wrapped(a.ns * b)) : product(a.ns, b, budget);
};

const remainder: Operator = (a, b) => {
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  if (int(b) === 0n) throw new LanguageError('integer divide by zero');
  return int(a) % int(b);
};

const range: Operator = (a, b, budget) => {
  const from = int(a);
  const length = Math.max(0, Number(int(b) - from) + 1);
  checkSize(length);
  budget.spend(length);
  const numbers: bigint[] = [];
  for (let next = from; numbers.length < length; next++) numbers.push(next);
  return numbers;
};

const within: Operator = (needle, haystack) => {
  if (isList(haystack)) return haystack.some((each) => equal(each, needle));
  if (isDict(haystack)) return typeof needle === 'string' && haystack.has(needle);
  return haystack === null ? false : undefined;
};

function onFloats(apply: (a: number, b: number) => number): Operator {
  return (a, b) => (isNumeric(a) && isNumeric(b) ? apply(Number(a), Number(b)) : undefined);
}

function onTexts(test: (a: string, b: string, budget: Budget) => boolean): Operator {
  return (a, b, budget) => {
    if (a === null || b === null) return false;
    return typeof a === 'string' && typeof b === 'string' ? test(a, b, budget) : undefined;
  };
}

const OPERATORS: Readonly<Record<string, Operator>> = {
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '<': (a, b) => compare(a, b) < 0,
  '>': (a, b) => compare(a, b) > 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>=': (a, b) => compare(a, b) >= 0,
  '+': add,
  '-': subtract,
  '*': multiply,
  '/': onFloats((a, b) => a / b),
  '%': remainder,
  '**': onFloats((a, b) => a ** b),
  '..': range,
  in: within,
  contains: onTexts((a, b, budget) => {
    spendOnSearch(budget, a, b, 0);
    return a.includes(b);
  }),
  startsWith: onTexts((a, b) => a.startsWith(b)),
  endsWith: onTexts((a, b) => a.endsWith(b)),
  matches: onTexts((a, b, budget) => matches(b, a, budget)),
};

export function applyBinary(operator: string, left: Value, right: Value, budget: Budget): Value {
  budget.spend(stepsFor(left, READING) + (isDict(right) && operator === 'in' ? 1 : stepsFor(right, READING)) - 1);
  const result = OPERATORS[operator]?.(left, right, budget);
  if (result !== undefined) return result;
  const mixed = [left, right].some(isNumeric) && [left, right].some((side) => typeof side === 'string');
  const hint = mixed ? '; convert one side with asInt() or string()' : '';
  throw new LanguageError(`invalid operation: ${typeName(left)} ${operator} ${typeName(right)}${hint}`);
}

export function applyUnary(operator: string, operand: Value): Value {
  if (operator === '!' && typeof operand === 'boolean') return !operand;
  if (operator === '+' && (isNumeric(operand) || operand instanceof Duration)) return operand;
  if (operator === '-') {
    if (operand instanceof Duration) return new Duration(-operand.ns);
    if (typeof operand === 'bigint') return wrapped(-operand);
    if (isNumeric(operand)) return -Number(operand);
  }
  throw new LanguageError(`invalid operation: ${operator} ${typeName(operand)}`);
}
