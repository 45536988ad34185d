import { JSONPathEnvironment, JSONPathError, type JSONValue } from 'json-p3';
import { LanguageError, quoted } from '../../errors';
import { LIMITS } from '../../limits';
import { sizeOf } from '../budget';
import { fromData, parseJson } from '../json';
import type { Value } from '../value';
import type { Context } from './signature';

const environment = new JSONPathEnvironment({ maxRecursionDepth: LIMITS.nesting });
// These two would hand a user's pattern to a backtracking engine.
environment.functionRegister.delete('match');
environment.functionRegister.delete('search');

/** A path that can name only one place gives that value; any other gives a list. */
export function jsonpath({ budget }: Context, json: string, path: string): Value {
  try {
    const query = environment.compile(path);
    const found: Value[] = [];
    for (const node of query.lazyQuery(parseJson(json) as JSONValue)) {
      const value = fromData(node.value, 'floats');
      budget.spend(sizeOf(value));
      found.push(value);
    }
    if (!query.singularQuery()) return found;
    if (found[0] === undefined) throw new LanguageError(`nothing is at ${quoted(path)}`);
    return found[0];
  } catch (error) {
    if (error instanceof JSONPathError) throw new LanguageError(`invalid path ${quoted(path)}: ${error.message}`);
    throw error;
  }
}
