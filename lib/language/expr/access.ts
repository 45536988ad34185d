import { LanguageError, quoted } from '../errors';
import { type Budget, READING, stepsFor, WRITING } from './budget';
import { hasPairs } from './library/shared';
import { int } from './library/signature';
import { display, isDict, isList, isNumeric, typeName, type Value } from './value';

/** Any value can be the key of a map, as its text. */
export function keyText(key: Value, budget: Budget): string {
  budget.spend(stepsFor(key, typeof key === 'string' ? READING : WRITING));
  return display(key);
}

/** `from[key]`: nil for a key that a map lacks, and an error for an index that a list lacks. */
export function member(from: Value, key: Value, budget: Budget): Value {
  if (isDict(from)) return from.get(keyText(key, budget)) ?? null;
  // Kubernetes wraps its times, so Argo's users write `lastScheduledTime.Time`.
  if (key === 'Time' && typeName(from) === 'time.Time') return from;
  if (!isNumeric(key) || !isList(from)) {
    throw new LanguageError(`cannot fetch ${quoted(keyText(key, budget))} from ${typeName(from)}`);
  }
  const element = from.at(Number(int(key)));
  if (element === undefined)
    throw new LanguageError(`index ${display(key)} is out of range (the length is ${from.length})`);
  return element;
}

export function slice(from: Value, start: Value, end: Value, budget: Budget): Value {
  const bounds = [start, end].map((bound) => (bound === null ? undefined : Number(int(bound))));
  if (!isList(from) && typeof from !== 'string') throw new LanguageError(`cannot slice ${typeName(from)}`);
  if (isList(from)) {
    const part = from.slice(...bounds);
    budget.spend(part.length);
    return part;
  }
  budget.spend(stepsFor(from, READING));
  if (!hasPairs(from)) return from.slice(...bounds);
  budget.spend(from.length);
  return Array.from(from)
    .slice(...bounds)
    .join('');
}
