import { LanguageError, UnsupportedError } from '../../errors';
import { didYouMean } from '../../suggest';
import { marshal } from '../json';
import { BUILTINS } from './builtins';
import { jsonpath } from './jsonpath';
import { PREDICATE_FUNCTIONS } from './predicates';
import { anything, type Builtin, contextual, fn, takingNilAsZero, text } from './signature';
import { SPRIG, UNSUPPORTED_SPRIG } from './sprig';

const ARGO = {
  asInt: BUILTINS.int,
  asFloat: BUILTINS.float,
  toJson: fn([anything], (value) => marshal(value)),
  jsonpath: contextual([text, text], jsonpath),
};

const FUNCTIONS = new Map([
  ...Object.entries({ ...BUILTINS, ...ARGO }),
  ...Object.entries(SPRIG).map(([name, builtin]) => [`sprig.${name}`, takingNilAsZero(builtin)] as const),
]);

export function isFunction(name: string): boolean {
  return FUNCTIONS.has(name);
}

export function functionNamed(name: string): Builtin {
  const found = FUNCTIONS.get(name);
  if (found) return found;
  if (UNSUPPORTED_SPRIG.has(name.replace(/^sprig\./, '')))
    throw new UnsupportedError(`Headway does not support ${name}()`);
  const meant = FUNCTIONS.has(`sprig.${name}`) ? `sprig.${name}` : undefined;
  const hint = meant
    ? `; did you mean '${meant}'?`
    : didYouMean(name, [...FUNCTIONS.keys(), ...PREDICATE_FUNCTIONS.keys()]);
  throw new LanguageError(`unknown function ${name}()${hint}`);
}
