import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { Installation } from '@/testing/cluster/replicas';
import { findCases } from '../conformance/cases';
import { play } from '../conformance/play';

const PATIENCE = 3;
const casesIn = (folder) => findCases(fileURLToPath(new URL(`../conformance/${folder}`, import.meta.url)));
const needsSecure = ({ expected }) => expected.needs?.includes('secure-templates') ?? false;

describe.each([
  { title: 'liveness cases', cases: casesIn('liveness').filter((each) => !needsSecure(each)) },
  {
    title: 'liveness cases under templateReferencing: Secure',
    cases: casesIn('liveness').filter(needsSecure),
    config: { workflowRestrictions: { templateReferencing: 'Secure' } },
  },
  { title: 'reported cases', cases: casesIn('reports') },
])('$title, as pods', ({ cases, config }) => {
  let installation;
  let replica;
  beforeAll(async () => {
    installation = await Installation.create();
    replica = await installation.start({ config });
  });
  afterAll(() => installation?.remove());

  for (const theCase of cases) {
    test.concurrent(theCase.name, { timeout: 600_000 }, async ({ expect }) => {
      const apply = (manifest) => installation.kubectl(['apply', '-f', '-'], manifest);
      expect(await play(theCase, { api: replica.own, apply, patience: PATIENCE })).toEqual([]);
    });
  }
});
