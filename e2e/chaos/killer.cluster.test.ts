import { expect, test } from 'vitest';
import { Installation } from '@/testing/cluster/replicas';
import { SMALL_HEAP, setAsideAfterTwoCrashes } from '@/testing/product/killer';

test("a run that uses up the leader's heap is set aside after the second time, and the rest go on", async () => {
  const installation = await Installation.forTest();
  const replica = await installation.start({ config: { leaderElection: { leaseSeconds: 6 } }, env: SMALL_HEAP });
  const { killer, bystander } = await setAsideAfterTwoCrashes(replica, replica.own);
  expect(killer).toMatchObject({ phase: 'Error', message: expect.stringContaining('ran out of memory twice') });
  expect(bystander.phase).toBe('Succeeded');
});
