import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileRegex } from '@/lib/language/regex';
import { plainText } from '@/lib/views/terminal';
import { regexMatcher, textMatcher } from './matcher';
import { ignoringStyles } from './sieve';

const textOf = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));
const LETTERS = ['a', 'b', 'A', 'k', '\u212a', 'é', 'É', '😀', '.', '1'];
const SYNTAX = ['|', '(', ')', '(?i)', '(?-i)', '?', '*', '+', '{0}', '{2}', '[ab]', '[^a]', '^', '$', '\\d', '\\.'];
const CLASSES = ['\\b', '\\pL', '\\W', '(?s)', '[k-m]', '[^\\s\\S]', '\\x{1F600}', '\\x{D83D}'];
const SEQUENCES = ['\u001b[31m', '\u001b[m', '\u001b[K', '\u001b[2A', '\u001b]0;a\u0007', '\u009b1m', '\u001b'];
const { signal } = new AbortController();

function isRegex(pattern) {
  try {
    return Boolean(compileRegex(pattern));
  } catch {
    return false;
  }
}

test('a sieve lets through every text in which a line matches the pattern', () => {
  const pattern = textOf([...LETTERS, ...SYNTAX, ...CLASSES], 5).filter(isRegex);
  const holds = (source, lines) =>
    lines.every((line) => !compileRegex(source).test(line) || regexMatcher(source).mayMatch(`x\n${line}\n`));
  fc.assert(fc.property(pattern, fc.array(textOf(LETTERS, 6), { minLength: 10 }), holds), { seed: 1, numRuns: 2000 });
});

test('a sieve lets through text that escape sequences break up', async () => {
  const holds = async (text, line) => {
    const matcher = textMatcher(text);
    const [span] = await matcher.spansIn([plainText(line)], signal);
    return !span || ignoringStyles(matcher.mayMatch)(`x\n${line}\n`);
  };
  const line = textOf(['a', 'B', ...SEQUENCES], 6);
  await fc.assert(fc.asyncProperty(textOf(['a', 'b'], 2), line, holds), { seed: 1, numRuns: 3000 });
});

// This also fails if re2js changes the program or the tree of literals that the sieve reads.
test.each([
  'timed out',
  'ERROR.*refused',
  '(?i)error \\d+',
  '^(FATAL|panic):',
  '\\d{9}',
  '(?i)[a-f\\d]{4,}',
  '\\d+\\s\\w',
])('%s rules out other text', (pattern) => {
  expect(ignoringStyles(regexMatcher(pattern).mayMatch)('\u001b[32mINFO\u001b[0m all is well\n')).toBe(false);
});

test('matching many lines lets other work go on, and ends when nobody waits for it', async () => {
  const reader = new AbortController();
  setImmediate(() => reader.abort());
  await expect(
    regexMatcher('\\d{50}').spansIn(Array(1000).fill(`${'1'.repeat(49)}x`.repeat(2)), reader.signal),
  ).rejects.toThrow('aborted');
});
