// The builtins whose second argument is an expression over `#`, evaluated once for each element.
import { LanguageError } from '../../errors';
import { keyText } from '../access';
import { type Budget, READING, stepsFor } from '../budget';
import { applyBinary } from '../operators';
import { compare, type List, type Value } from '../value';
import { anything, type Builtin, bool, contextual, fn, list, optional, type Predicate, text } from './signature';

type ElementTest = (element: Value, index: number) => boolean;
type PredicateFunction = (predicate: Predicate | undefined) => Builtin;

const itself: Predicate = (element) => element;

function needing(make: (predicate: Predicate) => Builtin): PredicateFunction {
  return (predicate) => {
    if (!predicate) throw new LanguageError('a predicate is missing, such as the second argument of filter(xs, # > 1)');
    return make(predicate);
  };
}

function testing(body: (elements: List, test: ElementTest) => Value): (predicate: Predicate) => Builtin {
  return (predicate) => fn([list], (elements) => body(elements, (each, index) => bool(predicate(each, index))));
}

function position(index: number): Value {
  return index < 0 ? null : BigInt(index);
}

export function sortedBy(budget: Budget, elements: List, keyOf: Predicate, order = 'asc'): List {
  if (order !== 'asc' && order !== 'desc') throw new LanguageError("the order must be 'asc' or 'desc'");
  return elements
    .map((element, index) => ({ element, key: keyOf(element, index) }))
    .sort((a, b) => {
      budget.spend(stepsFor(a.key, READING));
      return order === 'asc' ? compare(a.key, b.key) : compare(b.key, a.key);
    })
    .map(({ element }) => element);
}

function groupBy(budget: Budget, elements: List, keyOf: Predicate): Value {
  const groups = new Map<string, Value[]>();
  for (const [index, element] of elements.entries()) {
    const key = keyText(keyOf(element, index), budget);
    const group = groups.get(key) ?? [];
    group.push(element);
    groups.set(key, group);
  }
  return groups;
}

function reduce(elements: List, step: Predicate, initial: Value | undefined): Value {
  const fold = (accumulator: Value, element: Value, index: number): Value => step(element, index, accumulator);
  if (initial !== undefined) return elements.reduce(fold, initial);
  if (elements.length === 0) throw new LanguageError('an empty array needs an initial value');
  return elements.reduce(fold);
}

const FUNCTIONS: Readonly<Record<string, PredicateFunction>> = {
  all: needing(testing((elements, test) => elements.every(test))),
  any: needing(testing((elements, test) => elements.some(test))),
  none: needing(testing((elements, test) => !elements.some(test))),
  one: needing(testing((elements, test) => elements.filter(test).length === 1)),
  filter: needing(testing((elements, test) => elements.filter(test))),
  find: needing(testing((elements, test) => elements.find(test) ?? null)),
  findLast: needing(testing((elements, test) => elements.findLast(test) ?? null)),
  findIndex: needing(testing((elements, test) => position(elements.findIndex(test)))),
  findLastIndex: needing(testing((elements, test) => position(elements.findLastIndex(test)))),
  map: needing((each) => fn([list], (elements) => elements.map((element, index) => each(element, index)))),
  groupBy: needing((keyOf) => contextual([list], ({ budget }, elements) => groupBy(budget, elements, keyOf))),
  sortBy: needing((keyOf) =>
    contextual([list, optional(text)], ({ budget }, elements, order) => sortedBy(budget, elements, keyOf, order)),
  ),
  reduce: needing((step) => fn([list, optional(anything)], (elements, initial) => reduce(elements, step, initial))),
  count: (predicate = itself) => testing((elements, test) => BigInt(elements.filter(test).length))(predicate),
  sum: (term = itself) =>
    contextual([list], ({ budget }, elements) =>
      elements.reduce<Value>((total, element, index) => applyBinary('+', total, term(element, index), budget), 0n),
    ),
};

export const PREDICATE_FUNCTIONS: ReadonlyMap<string, PredicateFunction> = new Map(Object.entries(FUNCTIONS));
