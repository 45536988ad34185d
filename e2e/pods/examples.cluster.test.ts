// Argo's own examples, with what Argo made of them. They are not ours to ship, so they are read from beside the checkout.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { canServeBucket, serveBucket } from '@/testing/cluster/pod-setup';
import { Installation } from '@/testing/cluster/replicas';
import { findCases, KNOWN_DIFFERENCES } from '../conformance/cases';
import { play } from '../conformance/play';

const PATIENCE = 4;
const EXAMPLES = fileURLToPath(new URL('../../../shared/conformance/examples', import.meta.url));
/** Ours, but some need the bucket and the rights that the examples have. */
const TEAMS = fileURLToPath(new URL('../conformance/teams', import.meta.url));
const canRun = canServeBucket && existsSync(EXAMPLES);

test.runIf(!canRun)("Argo's examples, as pods", ({ skip }) =>
  skip('they need ../shared, its test cluster, and rclone'),
);

describe.runIf(canRun)("Argo's examples, as pods", () => {
  let installation;
  let bucket;
  let replica;
  beforeAll(async () => {
    installation = await Installation.create();
    bucket = await serveBucket(installation.namespace);
    replica = await installation.start({ config: { artifactRepository: bucket.repository } });
    await installation.kubectl(
      ['apply', '-f', '-'],
      readFileSync(new URL('../conformance/fixtures.yaml', import.meta.url), 'utf8'),
    );
  });
  afterAll(async () => {
    await installation?.remove();
    await bucket?.stop();
  });

  // Two cases may bring the same template at the same moment.
  let applying = Promise.resolve();
  const apply = (manifest) => {
    applying = applying.catch(() => {}).then(() => installation.kubectl(['apply', '-f', '-'], manifest));
    return applying;
  };

  for (const theCase of canRun ? [EXAMPLES, TEAMS].flatMap((folder) => findCases(folder)) : []) {
    test.concurrent(theCase.name, { timeout: 900_000 }, async ({ expect, skip }) => {
      skip(theCase.name in KNOWN_DIFFERENCES, `a known difference: ${KNOWN_DIFFERENCES[theCase.name]}`);
      expect(await play(theCase, { api: replica.own, apply, patience: PATIENCE })).toEqual([]);
    });
  }
});
