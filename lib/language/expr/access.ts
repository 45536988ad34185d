import { LanguageError, quoted } from '../errors';
import { int } from './library/signature';
import { display, isDict, isList, isNumeric, typeName, type Value } from './value';

/** `from[key]`: nil for a key that a map lacks, and an error for an index that a list lacks. */
export function member(from: Value, key: Value): Value {
  if (isDict(from)) return from.get(display(key)) ?? null;
  // Kubernetes wraps its times, so Argo's users write `lastScheduledTime.Time`.
  if (key === 'Time' && typeName(from) === 'time.Time') return from;
  if (!isNumeric(key) || !isList(from)) {
    throw new LanguageError(`cannot fetch ${quoted(display(key))} from ${typeName(from)}`);
  }
  const element = from.at(Number(int(key)));
  if (element === undefined)
    throw new LanguageError(`index ${display(key)} is out of range (the length is ${from.length})`);
  return element;
}

export function slice(from: Value, start: Value, end: Value): Value {
  const bounds = [start, end].map((bound) => (bound === null ? undefined : Number(int(bound))));
  if (isList(from)) return from.slice(...bounds);
  if (typeof from === 'string')
    return Array.from(from)
      .slice(...bounds)
      .join('');
  throw new LanguageError(`cannot slice ${typeName(from)}`);
}
