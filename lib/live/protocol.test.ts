import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyPatch, diff } from './merge-patch';
import { encodeFrame, frameDecoder } from './protocol';

const SEEDED = { seed: 1, numRuns: 300 };

const { record } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.integer({ min: 0, max: 2 }),
    fc.boolean(),
    fc.array(fc.string(), { maxLength: 2 }),
    tie('record'),
  ),
  record: fc.dictionary(fc.constantFrom('a', 'b', 'c', 'constructor'), tie('value'), { noNullPrototype: true }),
}));

it('a patch leads from one value to the other, over the wire', () => {
  fc.assert(
    fc.property(record, record, (before, after) => {
      const patch = JSON.parse(JSON.stringify(diff(before, after) ?? {}));
      expect(applyPatch(before, patch)).toEqual(after);
    }),
    SEEDED,
  );
});

it('a patch holds only what changed, and leaves the rest its identity', () => {
  const before = { spec: { templates: ['big'] }, status: { phase: 'Running', message: 'old' } };
  const patch = diff(before, { spec: { templates: ['big'] }, status: { phase: 'Failed', message: undefined } });
  expect(patch).toEqual({ status: { phase: 'Failed', message: null } });
  expect(applyPatch(before, patch).spec).toBe(before.spec);
});

it('frames come out whole wherever the stream is cut', () => {
  const frames = [
    { event: 'tab.1', id: 'p.0:1', data: JSON.stringify({ text: 'a: b\n\nc' }) },
    { event: 'heartbeat', data: '17' },
  ];
  const text = `:\n\n${frames.map(encodeFrame).join('')}`;
  for (let cut = 0; cut <= text.length; cut++) {
    const decode = frameDecoder();
    expect([...decode(text.slice(0, cut)), ...decode(text.slice(cut))]).toEqual(frames);
  }
});
