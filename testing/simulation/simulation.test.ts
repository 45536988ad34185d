import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scenarioOf } from './scenario';
import { simulate } from './simulate';

const KEPT = new URL('scenarios/', import.meta.url);

describe('the simulator', () => {
  it.each([1, 21, 41, 61])(
    'leaves every run ended or waiting, and at last ended, for 20 seeds from %i',
    async (from) => {
      for (let seed = from; seed < from + 20; seed += 1) {
        expect({ seed, breach: (await simulate(scenarioOf(seed))).breach }).toEqual({ seed });
      }
    },
  );

  it('gives one trace for one seed, and another for another', async () => {
    const digestOf = async (seed) => (await simulate(scenarioOf(seed))).digest;
    expect(await digestOf(7)).toBe(await digestOf(7));
    expect(await digestOf(7)).not.toBe(await digestOf(8));
  });

  it.each(readdirSync(KEPT))('no longer finds %s', async (file) => {
    const { breach } = await simulate(JSON.parse(readFileSync(new URL(file, KEPT), 'utf8')));
    expect(breach).toBeUndefined();
  });
});
