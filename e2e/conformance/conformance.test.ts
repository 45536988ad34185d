import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { startServer } from '@/testing/product/server';
import { findCases } from './cases';
import { play } from './play';

const PATIENCE = 3;
const cases = findCases(fileURLToPath(new URL('.', import.meta.url)));

// Cases that need a cluster are played by the cluster tests.
describe.each([
  { title: 'as it comes', needs: '', config: {} },
  {
    title: 'under templateReferencing: Secure',
    needs: 'secure-templates',
    config: { workflowRestrictions: { templateReferencing: 'Secure' } },
  },
])('a local server $title', ({ needs, config }) => {
  let server;
  beforeAll(async () => {
    server = await startServer({ config });
  });
  afterAll(() => server?.stop());

  for (const theCase of cases.filter(({ expected }) => (expected.needs ?? []).join() === needs)) {
    test.concurrent(theCase.name, { timeout: 600_000 }, async ({ expect }) => {
      expect(await play(theCase, { api: server.api, patience: PATIENCE })).toEqual([]);
    });
  }
});
