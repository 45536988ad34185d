import { randomInt } from 'node:crypto';

/** Kubernetes' alphabet. It has no vowels, so suffixes never spell words. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const MAX_PREFIX_LENGTH = 58;

export function randomSuffix(): string {
  return Array.from({ length: SUFFIX_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

/** What an API server makes of a `generateName`. */
export function generatedName(prefix: string, suffix: string = randomSuffix()): string {
  return prefix.slice(0, MAX_PREFIX_LENGTH) + suffix;
}
