import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LanguageError } from './errors';
import { evaluateText } from './expr';
import { scopeOf } from './scope';
import { evaluateWhen } from './when';

const asJson = (source) => evaluateText(`toJson((${source}\n))`, scopeOf({}), { nowMs: 0 });

describe.each([
  ['expr', asJson],
  ['sprig', asJson],
  ['when', (source) => String(evaluateWhen(source))],
])('%s gives what the Go library gives', (name, run) => {
  const recording = readFileSync(new URL(`testdata/${name}.txt`, import.meta.url), 'utf8');
  const cases = [...recording.matchAll(/^(.+)\n {4}(.+)$/gm)].map(([, source, result]) => [source, result]);

  test.each(cases)('%s', (source, result) => {
    if (result === 'error') expect(() => run(source)).toThrow(LanguageError);
    else expect(run(source)).toBe(result);
  });
});
