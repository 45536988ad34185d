import { randomInt } from 'node:crypto';

/** Kubernetes' own: no vowels, so no words. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const LONGEST_PREFIX = 58;

/** For when a name is needed before the store has given one. */
export function generatedName(prefix: string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]);
  return prefix.slice(0, LONGEST_PREFIX) + suffix.join('');
}
