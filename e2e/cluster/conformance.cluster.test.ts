import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { findCases } from '../conformance/cases';
import { play } from '../conformance/play';
import { Installation } from './support/replicas';

const PATIENCE = 3;
const casesIn = (folder) => findCases(fileURLToPath(new URL(`../conformance/${folder}`, import.meta.url)));
const needsSecure = ({ expected }) => expected.needs?.includes('secure-templates') ?? false;

describe.each([
  { title: 'founding cases', cases: casesIn('founding').filter((each) => !needsSecure(each)) },
  {
    title: 'founding cases under templateReferencing: Secure',
    cases: casesIn('founding').filter(needsSecure),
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
