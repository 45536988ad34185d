import { expect, test } from 'vitest';
import { readArgoStatus } from './codec';

test("a run whose nodes cannot be read still holds its steps' locks", async () => {
  const synchronization = { mutex: { holding: [{ mutex: 'team/Mutex/deploy', holder: 'team/a/a-123' }] } };
  const status = { phase: 'Running', offloadNodeStatusVersion: 'fnv:1', synchronization };
  const run = await readArgoStatus({ metadata: { namespace: 'team', name: 'a' }, spec: {}, status }, undefined);
  expect(run.status.claim).toMatchObject({ held: true, locks: [{ kind: 'mutex', namespace: 'team', name: 'deploy' }] });
});
