// Argo's JSONPath is older and looser than RFC 9535: any text may follow a dot, lists have a `length`, and a
// filter is an expression. So it is read here, and its filters are run by our own evaluator, within its budget.
import { LanguageError, quoted, UnsupportedError } from '../../errors';
import type { Budget } from '../budget';
import { isDict, isList, sortedEntries, type Value } from '../value';
import { readJson } from './read-json';
import type { CallContext } from './signature';

interface PathStep {
  select: (from: Value, budget: Budget) => readonly Value[];
  /** It names at most one place. */
  isDefinite?: boolean;
}

const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;
const MAX_PATH_LENGTH = 4096;
/** About what it costs to throw and catch. */
const ERROR_STEPS = 100;
/** Of taking one place through one step of a path, and of putting one key of a map in order. */
const [PLACE_STEPS, KEY_STEPS] = [5, 12];

function childrenOf(value: Value, budget: Budget): readonly Value[] {
  if (!isDict(value) && !isList(value)) return [];
  budget.spend(isDict(value) ? value.size * KEY_STEPS : value.length);
  return isDict(value) ? sortedEntries(value).map(([, child]) => child) : value;
}

function withDescendants(value: Value, budget: Budget, into: Value[] = []): Value[] {
  into.push(value);
  for (const each of childrenOf(value, budget)) withDescendants(each, budget, into);
  return into;
}

function child(from: Value, key: Value): Value[] {
  let found: Value | undefined;
  if (isDict(from)) found = typeof key === 'string' ? from.get(key) : undefined;
  else if (key === 'length' && (isList(from) || typeof from === 'string')) found = BigInt(from.length);
  else if (isList(from) && typeof key === 'bigint') found = from.at(Number(key));
  return found === undefined ? [] : [found];
}

/** Quoted text is blanked out, so that what is left is all syntax, at the same offsets. */
function masked(text: string): string {
  return text.replace(QUOTED, (string) => '_'.repeat(string.length));
}

/** An element that lacks what the script asks for does not match. */
function script(source: string, { predicate, budget }: CallContext): (subject: Value) => Value {
  const syntax = new RegExp(`${QUOTED.source}|@\\.length\\b|@|=~`, 'g');
  const inExpr: Readonly<Record<string, string>> = { '@.length': 'len(#)', '@': '#', '=~': ' matches ' };
  const run = predicate(source.replace(syntax, (found) => inExpr[found] ?? found));
  return (subject) => {
    try {
      return run(subject, 0);
    } catch (error) {
      if (!(error instanceof LanguageError) || budget.isSpent) throw error;
      budget.spend(ERROR_STEPS);
      return null;
    }
  };
}

function range(text: string): PathStep {
  const [start, end, stride = 1] = text.split(':').map((bound) => (bound.trim() === '' ? undefined : Number(bound)));
  return {
    select(from, budget) {
      const span = childrenOf(from, budget).slice(start, end);
      return (stride < 0 ? span.toReversed() : span).filter((_, index) => index % stride === 0);
    },
  };
}

function bracketed(text: string, context: CallContext): PathStep {
  if (text === '*') return { select: childrenOf };
  if (/^[-\d\s]*:[-\d\s:]*$/.test(text)) return range(text);
  if (text.startsWith('?')) {
    const test = script(text.slice(1), context);
    return { select: (from, budget) => childrenOf(from, budget).filter((each) => (test(each) ?? false) !== false) };
  }
  const keysOf = script(`[${text}]`, context);
  return {
    select: (from, budget) => childrenOf(keysOf(from), budget).flatMap((key) => child(from, key)),
    isDefinite: !masked(text).includes(','),
  };
}

function closingBracket(syntax: string, open: number): number {
  for (let at = open, depth = 0; at < syntax.length; at++) {
    if (syntax[at] === '[') depth += 1;
    if (syntax[at] === ']' && --depth === 0) return at;
  }
  throw new LanguageError("a '[' in the path is never closed");
}

function stepsOf(path: string, context: CallContext): PathStep[] {
  if (!path.startsWith('$')) throw new LanguageError(`the path ${quoted(path)} must start with $`);
  if (path.length > MAX_PATH_LENGTH)
    throw new UnsupportedError(`a path may have at most ${MAX_PATH_LENGTH} characters`);
  context.budget.spend(path.length * PLACE_STEPS);
  const syntax = masked(path);
  const steps: PathStep[] = [];
  for (let at = 1; at < path.length; ) {
    if (path[at] === '[') {
      const close = closingBracket(syntax, at);
      steps.push(bracketed(path.slice(at + 1, close).trim(), context));
      at = close + 1;
      continue;
    }
    const [segment = '', dots, name] = /^(\.\.?)([^.[]*)/.exec(path.slice(at)) ?? [];
    if (!dots) throw new LanguageError(`expected '.' or '[' at character ${at + 1} of ${quoted(path)}`);
    if (dots === '..') steps.push({ select: withDescendants });
    if (name)
      steps.push(name === '*' ? { select: childrenOf } : { select: (from) => child(from, name), isDefinite: true });
    at += segment.length;
  }
  return steps;
}

/** A path that can name only one place gives that value; any other gives a list. */
export function jsonpath(context: CallContext, json: string, path: string): Value {
  const steps = stepsOf(path.trim(), context);
  let found = [readJson(context, json)];
  for (const { select } of steps) {
    found = found.flatMap((from) => {
      const selected = select(from, context.budget);
      context.budget.spend(PLACE_STEPS + selected.length);
      return selected;
    });
  }
  if (!steps.every(({ isDefinite }) => isDefinite)) return found;
  if (found[0] === undefined) throw new LanguageError(`nothing is at ${quoted(path)}`);
  return found[0];
}
