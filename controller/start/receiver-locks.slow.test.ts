import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { SqlAttention } from '@/controller/adapters/history/attention';
import { openSharedClient } from '@/controller/adapters/history/client';
import { systemClock as clock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { startSender } from '@/controller/reconcilers/notifications/sender';
import { newDelivery, trialNotice } from '@/lib/attention/notice';
import { TestPostgres, testAccess } from '@/testing/postgres';
import { until } from '@/testing/product/until';
import { openReceiverLocks } from './receiver-locks';

let server;
beforeAll(async () => {
  server = await TestPostgres.create();
});
afterAll(() => server?.remove());

async function startReplica(send) {
  const persistence = { postgresql: server.settings, connectionPool: { maxOpenConns: 1 } };
  const client = await openSharedClient({ ...testAccess(), persistence });
  const attention = new SqlAttention(() => client, clock, true);
  const locks = await openReceiverLocks({ config: { persistence } }, testAccess());
  const tries = vi.spyOn(locks, 'tryWith');
  const parts = { attention, locks, notifiers: new Map([['on-call', { send }]]), baseUrl: '' };
  const sender = await startSender(parts, { clock, log: silentLog });
  onTestFinished(async () => {
    await sender.stop();
    await Promise.all([locks.close(), client.close()]);
  });
  return {
    attention,
    sender,
    wasKeptOut: () => tries.mock.settledResults.some(({ type, value }) => type === 'fulfilled' && !value),
  };
}

test('of two replicas with one history, one sends a message, and the other takes over when it stops', async () => {
  const sent = [];
  const first = await startReplica((notice, signal) => {
    sent.push(`first ${notice.id}`);
    return new Promise((_, reject) => signal.addEventListener('abort', reject));
  });
  const deliveries = ['a', 'b'].map((id) => newDelivery('on-call', trialNotice(id, 'ada', '', 0), clock.now()));
  await first.attention.commit({ deliveries });
  await until('the first attempt', () => sent.length);
  const second = await startReplica(async ({ id }) => void sent.push(`second ${id}`));
  await until('the second replica to try', () => second.wasKeptOut() || sent.length > 1);
  expect(sent).toEqual(['first a']);

  await first.sender.stop();
  await until('both to be sent', async () => (await second.attention.countPending()).size === 0);
  expect(sent).toEqual(['first a', 'second a', 'second b']);
});
