import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { Harness, shell } from '@/testing/runners/local';
import { FolderLayout } from '../layout';
import { LocalLogs } from './source';

const signal = new AbortController().signal;

function logOnDisk(layout, nodeId = 'node') {
  const attempt = { run: { uid: 'uid' }, nodeId, epoch: 0 };
  const folder = layout.attempt(attempt);
  mkdirSync(folder.path, { recursive: true });
  const state = { live: true };
  const logs = new LocalLogs(layout, { isLive: () => state.live, onActivity: () => () => {} });
  return {
    state,
    logs,
    ref: { attempt, container: 'main' },
    write: (text) => appendFileSync(folder.log('main'), text),
  };
}

describe('a log', () => {
  it('gives any range of lines, however it grew and wherever its lines fall among blocks', async () => {
    const layout = new FolderLayout(temporaryFolder());
    const line = fc
      .tuple(fc.constantFrom('é', '\v', 'Ċ'), fc.constantFrom(0, 1, 7, 8000, 32_767, 32_768))
      .map(([text, n]) => text.repeat(n));
    let runs = 0;
    const holds = async (lines, cut, from, count) => {
      const { logs, ref, write, state } = logOnDisk(layout, String(runs++));
      const bytes = Buffer.from(`${lines.join('\n')}\nend`);
      write(bytes.subarray(0, cut));
      await logs.page(ref, { count: 1 });
      write(bytes.subarray(cut));
      expect((await logs.page(ref, { count: 1 })).total).toBe(lines.length);
      state.live = false;
      const numbered = [...lines, 'end'].map((text, i) => ({ number: i + 1, text }));
      expect(await logs.page(ref, { from, count })).toMatchObject({
        total: numbered.length,
        lines: numbered.slice(from - 1, from - 1 + count),
      });
      expect((await logs.page(ref, { count })).lines).toMatchObject(numbered.slice(-count));
    };
    const small = fc.integer({ min: 1, max: 30 });
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { minLength: 1, maxLength: 25, size: 'max' }),
        fc.nat(300_000),
        small,
        small,
        holds,
      ),
      { seed: 1, numRuns: 60 },
    );
  });

  it('gives a search every line that matches, with its number, and spares it most others', async () => {
    const layout = new FolderLayout(temporaryFolder());
    const stretch = fc.tuple(fc.constantFrom('', 'plain', 'é'.repeat(40), 'x'.repeat(70_000)), fc.nat(300_000));
    let [runs, given, written] = [0, 0, 0];
    const holds = async (stretches, from) => {
      const { logs, ref, write, state } = logOnDisk(layout, String(runs++));
      const lines = stretches.flatMap(([text, bytes]) => [
        ...Array(Math.floor(bytes / (text.length + 4))).fill(text),
        'nêedle',
      ]);
      write(lines.join('\n'));
      state.live = false;
      const mayMatch = (text) => text.includes('nêedle');
      const found = [];
      for await (const batch of logs.stream(ref, { from, follow: false, signal, mayMatch })) {
        given += batch.length;
        found.push(...batch.filter(({ text }) => mayMatch(text)).map(({ number }) => number));
      }
      written += lines.length;
      expect(found).toEqual(lines.flatMap((text, i) => (i + 1 >= from && mayMatch(text) ? i + 1 : [])));
    };
    const stretches = fc.array(stretch, { minLength: 1, maxLength: 12 });
    await fc.assert(fc.asyncProperty(stretches, fc.integer({ min: 1, max: 5000 }), holds), { seed: 1, numRuns: 15 });
    expect(given).toBeLessThan(written * 0.8);
  });

  it('cuts a very long line, and says so', async () => {
    const { logs, ref, write } = logOnDisk(new FolderLayout(temporaryFolder()));
    write(`${'x'.repeat(64 * 1024 + 5)}\r\nnext\r\n`);
    const { lines, notice } = await logs.page(ref, { count: 5 });
    expect([lines[0].text.slice(-18), lines[1].text, notice]).toEqual([
      'xxx [6 more bytes]',
      'next',
      'Lines are cut at 64 KiB.',
    ]);
  });

  it("cannot be read from outside the step's folder", async () => {
    const dataDir = temporaryFolder();
    const { logs, ref } = logOnDisk(new FolderLayout(dataDir));
    writeFileSync(join(dataDir, 'private.log'), 'private\n');
    expect((await logs.page({ ...ref, container: '../../../private' }, { count: 5 })).lines).toEqual([]);
  });

  it('is followed from the queue to the end of its step, with times', async () => {
    const harness = await Harness.create({ runtime: 'process', maxRunningSteps: 1 });
    const gate = join(temporaryFolder(), 'gate');
    await harness.start(shell('sleep 0.1'));
    const { attempt } = await harness.start(shell(`echo one; until test -e ${gate}; do sleep 0.05; done; printf two`));
    const startedMs = Date.now();
    const seen = [];
    for await (const lines of harness.local.logs.stream(
      { attempt, container: 'main' },
      { from: 1, follow: true, signal },
    )) {
      seen.push(...lines);
      writeFileSync(gate, '');
    }
    expect(seen).toMatchObject([
      { number: 1, text: 'one' },
      { number: 2, text: 'two' },
    ]);
    for (const { timeMs } of seen) expect(timeMs).toBeGreaterThanOrEqual(startedMs - 1000);
  });
});
