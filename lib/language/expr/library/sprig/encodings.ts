import { sha1 } from '@noble/hashes/legacy';
import { sha256, sha512 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { LanguageError, UnsupportedError } from '../../../errors';
import { marshal } from '../../json';
import type { Value } from '../../value';
import { readJson } from '../read-json';
import { fromBase64, toBase64, utf8 } from '../shared';
import { anything, type Builtin, type CallContext, contextual, type FunctionTable, fn, text } from '../signature';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const ADLER_MODULUS = 65_521;

/** Cuts a run of `from`-bit numbers into `to`-bit ones. */
function regrouped(numbers: Iterable<number>, from: number, to: number, keepsRemainder: boolean): number[] {
  const result: number[] = [];
  let [held, bits] = [0, 0];
  for (const each of numbers) {
    held = ((held << from) | each) & 0xffff;
    for (bits += from; bits >= to; bits -= to) result.push((held >> (bits - to)) % 2 ** to);
  }
  return keepsRemainder && bits > 0 ? [...result, (held << (to - bits)) % 2 ** to] : result;
}

function toBase32(plain: string): string {
  const digits = regrouped(utf8(plain), 8, 5, true).map((each) => BASE32[each]);
  return digits.join('').padEnd(Math.ceil(digits.length / 8) * 8, '=');
}

function fromBase32(encoded: string): string {
  if (encoded.length % 8 !== 0 || !/^[A-Z2-7]*={0,6}$/.test(encoded)) throw new LanguageError('illegal base32 data');
  const digits = Array.from(encoded.replaceAll('=', ''), (digit) => BASE32.indexOf(digit));
  return new TextDecoder().decode(Uint8Array.from(regrouped(digits, 5, 8, false)));
}

function adler32(plain: string): string {
  let [low, high] = [1, 0];
  for (const byte of utf8(plain)) {
    low = (low + byte) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return String(high * 0x10000 + low);
}

function digest(hash: (bytes: Uint8Array) => Uint8Array): Builtin {
  return fn([text], (plain) => bytesToHex(hash(utf8(plain))));
}

/** Sprig's decoders do not fail: they give `fallback` of what went wrong. */
function forgiving(
  decode: (encoded: string, context: CallContext) => Value,
  fallback: (message: string) => Value,
): Builtin {
  return contextual([text], (context, encoded) => {
    try {
      return decode(encoded, context);
    } catch (error) {
      if (error instanceof LanguageError && !(error instanceof UnsupportedError)) return fallback(error.message);
      throw error;
    }
  });
}

export const ENCODINGS: FunctionTable = {
  b64enc: fn([text], toBase64),
  b64dec: forgiving(fromBase64, String),
  b32enc: fn([text], toBase32),
  b32dec: forgiving(fromBase32, String),
  sha1sum: digest(sha1),
  sha256sum: digest(sha256),
  sha512sum: digest(sha512),
  adler32sum: fn([text], adler32),
  toJson: fn([anything], (value) => marshal(value)),
  toRawJson: fn([anything], (value) => marshal(value, { raw: true })),
  toPrettyJson: fn([anything], (value) => marshal(value, { indent: '  ' })),
  fromJson: forgiving(
    (json, context) => readJson(context, json),
    () => null,
  ),
  mustFromJson: contextual([text], readJson),
};
