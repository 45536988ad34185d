import { expect, test } from 'vitest';
import { Play } from '@/testing/engine/play';

const MANIFEST = `
spec:
  entrypoint: main
  templates:
    - { name: main, container: { image: busybox, args: ["{{=sprig.randAlphaNum(32)}}"] } }`;

test('a random value cannot be worked out from the run and the time', () => {
  const password = (randomSeed) =>
    new Play(MANIFEST, { mode: 'local', randomSeed }).started[0].template.container.args[0];
  expect(password('one')).toMatch(/^\w{32}$/);
  expect(password('one')).not.toBe(password('another'));
});
