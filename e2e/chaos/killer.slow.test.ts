import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SMALL_HEAP, setAsideAfterTwoCrashes } from '@/testing/product/killer';
import { startServer } from '@/testing/product/server';

test('a run that uses up the heap is set aside after the second time, and the rest go on', async () => {
  const server = await startServer({ env: SMALL_HEAP });
  onTestFinished(() => server.stop());
  const { killer, bystander } = await setAsideAfterTwoCrashes(server, server.api);
  expect(killer).toMatchObject({ phase: 'Error', message: expect.stringContaining('ran out of memory twice') });
  expect(bystander.phase).toBe('Succeeded');
  expect(readdirSync(join(server.dataDir, 'crashes')).filter((name) => name.endsWith('.report'))).toEqual([]);
});
