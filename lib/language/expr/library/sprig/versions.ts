import coerce from 'semver/functions/coerce';
import satisfies from 'semver/functions/satisfies';
import validRange from 'semver/ranges/valid';
import { LanguageError, quoted } from '../../../errors';
import { type FunctionTable, fn, text } from '../signature';

const LONGEST = 256;

function refuse(written: string, wanted: string): never {
  throw new LanguageError(`${quoted(written)} is not ${wanted}`);
}

/** Sprig's ranges are npm's, with commas between the terms, and with `!=`. */
function semverCompare(constraint: string, written: string): boolean {
  const isVersion = written.length <= LONGEST && /^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?$/.test(written);
  const version = (isVersion && coerce(written, { includePrerelease: true })) || refuse(written, 'a version');
  const meets = (range: string): boolean =>
    satisfies(version, validRange(range) ?? refuse(constraint, 'a range of versions'), {
      includePrerelease: /\d-\w/.test(range),
    });
  if (constraint.length > LONGEST) refuse(constraint, 'a range of versions');
  const exclusion = /!=\s*([^\s,]+)/g;
  return constraint
    .split('||')
    .some(
      (terms) =>
        meets(terms.replace(exclusion, '').replaceAll(',', ' ')) &&
        ![...terms.matchAll(exclusion)].some(([, excluded = '']) => meets(excluded)),
    );
}

export const VERSIONS: FunctionTable = { semverCompare: fn([text, text], semverCompare) };
