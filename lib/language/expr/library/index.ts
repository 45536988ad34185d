import { LanguageError } from '../../errors';
import { marshal } from '../json';
import { BUILTINS } from './builtins';
import { jsonpath } from './jsonpath';
import { anything, type Builtin, contextual, fn, text } from './signature';

const FUNCTIONS = new Map(
  Object.entries({
    ...BUILTINS,
    asInt: BUILTINS.int,
    asFloat: BUILTINS.float,
    toJson: fn([anything], (value) => marshal(value)),
    jsonpath: contextual([text, text], jsonpath),
  }),
);

export function functionNamed(name: string): Builtin {
  const found = FUNCTIONS.get(name);
  if (!found) throw new LanguageError(`unknown function ${name}()`);
  return found;
}
