// Quick tests that rule out most of a log before it is cut into lines. One may let too much through, never too little.
import { compileRegex } from '@/lib/language/regex';
import { startOfMatches } from './match-start';

export type Sieve = (text: string) => boolean;

/** The literals that re2js has found every match to need. The library gives this tree no type. */
interface Prefilter {
  readonly type: number;
  readonly str: string;
  readonly subs: readonly Prefilter[];
}

const [LITERAL, ALL_OF, ANY_OF] = [1, 2, 3];
const IGNORE_CASE = '(?i)';
/** A search for a literal may compare this much at each place in the text. */
const LITERAL_LENGTH = 32;
// oxlint-disable no-control-regex
// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are about escape sequences
const STYLES = /\u001b\[[\d;]*[mK]/g;
const OTHER_SEQUENCES = /[\u001b\u0090-\u009f]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** In any case. */
export function literalSieve(literal: string): Sieve {
  const regex = new RegExp(escapeRegex(Array.from(literal).slice(0, LITERAL_LENGTH).join('')), 'iu');
  return (text) => regex.test(text);
}

export function regexSieve(pattern: string): Sieve {
  // The library finds no literals where case is ignored. The sieves ignore it anyway.
  const exact = /^\(\?i\)(?![*+?{])/.test(pattern) ? pattern.slice(IGNORE_CASE.length) : pattern;
  const byLiterals = sieveOf(compileRegex(exact).re2().prefilter);
  const start = startOfMatches(pattern, LITERAL_LENGTH);
  return (text) => byLiterals(text) && start.test(text);
}

function sieveOf(prefilter: Prefilter | null): Sieve {
  if (prefilter?.type === LITERAL) return literalSieve(prefilter.str);
  // The longest is likely to be the rarest.
  const parts = prefilter?.subs.toSorted((a, b) => b.str.length - a.str.length).map(sieveOf) ?? [];
  if (prefilter?.type === ALL_OF) return (text) => parts.every((part) => part(text));
  if (prefilter?.type === ANY_OF) return (text) => parts.some((part) => part(text));
  return () => true;
}

/** For a search of what a terminal would show, where a change of colour may fall inside a match. */
export function ignoringStyles(sieve: Sieve): Sieve {
  return (text) => {
    if (!text.includes('\u001b')) return sieve(text);
    const plain = text.replace(STYLES, '');
    return OTHER_SEQUENCES.test(plain) || sieve(plain);
  };
}
