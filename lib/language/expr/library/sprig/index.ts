// Sprig's functions (masterminds.github.io/sprig), which Argo offers as `sprig.NAME`.
import type { FunctionTable } from '../signature';
import { ADDRESSES } from './addresses';
import { prefixed } from './casts';
import { COLLECTIONS } from './collections';
import { DATES } from './dates';
import { ENCODINGS } from './encodings';
import { NUMBERS } from './numbers';
import { PATTERNS } from './patterns';
import { RANDOM } from './random';
import { TEXT } from './text';
import { VERSIONS } from './versions';

/** Most need secret randomness or the network, and an expression here depends on its inputs alone. */
export const UNSUPPORTED_SPRIG: ReadonlySet<string> = new Set(
  [
    'bcrypt htpasswd derivePassword encryptAES decryptAES genPrivateKey buildCustomCert getHostByName semver',
    'genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey',
  ].flatMap((names) => names.split(' ')),
);

/** The `must` form of a function returns an error where the plain one panics; to an expression they are the same. */
const WITH_MUST_FORMS: FunctionTable = { ...COLLECTIONS, ...ENCODINGS, ...PATTERNS };

export const SPRIG: FunctionTable = {
  ...prefixed('must', WITH_MUST_FORMS),
  ...WITH_MUST_FORMS,
  ...ADDRESSES,
  ...DATES,
  ...NUMBERS,
  ...RANDOM,
  ...TEXT,
  ...VERSIONS,
};
