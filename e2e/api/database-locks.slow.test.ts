// Two servers that share their locks through one PostgreSQL.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { PostgresLocks } from '@/controller/adapters/locks/postgres';
import { SYNCHRONIZATION_SCHEMA } from '@/controller/config/synchronization';
import { CREDENTIALS, TestPostgres, testAccess } from '@/testing/postgres';
import { isOver } from '@/testing/product/client';
import { startServer } from '@/testing/product/server';
import { eventually } from '@/testing/stores/subject';

const MUTEX = { mutexes: [{ name: 'm', database: true }] };
let postgres;
let east;
let west;

async function controller(controllerName) {
  const times = { pollSeconds: 1, heartbeatSeconds: 1, inactiveControllerSeconds: 8 };
  const synchronization = { controllerName, postgresql: postgres.settings, enableAPI: true, ...times };
  const server = await startServer({ config: { synchronization } });
  await server.api.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' }, stringData: CREDENTIALS });
  return server;
}

beforeAll(async () => {
  postgres = await TestPostgres.create();
  [east, west] = await Promise.all([controller('east'), controller('west')]);
});
afterAll(async () => {
  await Promise.all([east?.stop(), west?.stop()]);
  await postgres?.remove();
});

const submit = ({ api }, name, synchronization, suspend = {}) =>
  api.submit({
    metadata: { name },
    spec: { entrypoint: 'main', synchronization, templates: [{ name: 'main', suspend }] },
  });
const running = ({ api }, name) => api.waitFor(name, ({ status }) => status?.phase === 'Running');
const says = (server, name, text) =>
  eventually(async () => expect((await server.cli(['why', name])).stdout).toMatch(text));

test('of two controllers that see a free lock at the same time, only one gets it', async () => {
  const names = ['a', 'b'];
  const databases = names.map((controllerName) => {
    const settings = { controllerName, stateTableName: 'race', postgresql: postgres.settings };
    return new PostgresLocks(SYNCHRONIZATION_SCHEMA.parse(settings), testAccess());
  });
  onTestFinished(() => Promise.all(databases.map((database) => database.close())));
  for (let round = 0; round < 20; round++) {
    const lock = `mtx/test/${round}`;
    const take = (database) =>
      database.update(({ rows }) => {
        const row = { lock, party: 'test/run', controller: database.controller, held: true, priority: 0, timeMs: 1001 };
        return { put: rows.some((each) => each.lock === lock) ? [] : [row], remove: [] };
      });
    for (const { reason } of await Promise.allSettled(databases.map(take)))
      expect(reason?.code ?? 'Conflict').toBe('Conflict');
    expect((await databases[0].read()).rows.filter((row) => row.lock === lock)).toMatchObject([{ timeMs: 1001 }]);
  }
});

test('a semaphore, sized through the API, holds across both', async () => {
  const limit = '/api/v1/sync/default/slots?type=DATABASE';
  await eventually(() => east.api.call('POST', '/api/v1/sync/default', { type: 'DATABASE', key: 'slots', limit: 1 }));
  await west.api.call('PUT', limit, { type: 'DATABASE', limit: 2 });
  expect(await east.api.call('GET', limit)).toMatchObject({ limit: 2 });
  const slots = { semaphores: [{ database: { key: 'slots' } }] };
  const runs = [0, 1, 2, 3, 4, 5].map((n) => [n % 2 ? east : west, `run-${n}`]);
  await Promise.all(runs.map(([server, name]) => submit(server, name, slots)));
  for (let open = runs; open.length > 0; ) {
    const holders = await eventually(async () => {
      const phases = await Promise.all(open.map(async ([{ api }, name]) => (await api.get(name)).status?.phase));
      const found = open.filter((_, index) => phases[index] === 'Running');
      expect(found.length).toBeGreaterThanOrEqual(2);
      return found;
    });
    expect(holders).toHaveLength(2);
    for (const [{ api }, name] of holders) await api.act(name, 'resume').then(() => api.waitFor(name));
    open = open.filter((run) => !holders.includes(run));
  }
  await east.api.call('DELETE', limit);
  await expect(west.api.call('GET', limit)).rejects.toMatchObject({ status: 404 });
});

test('an outage is a stated wait, and only the death of its controller frees a lock', async () => {
  await submit(east, 'holder', MUTEX);
  await running(east, 'holder');
  await submit(west, 'waiter', MUTEX);
  const heldByEast = /database mutex m, 1 of 1 held.*held by default\/holder on the controller east/;
  await says(west, 'waiter', heldByEast);

  await postgres.stop();
  await says(west, 'waiter', /the lock database in PostgreSQL at 127.0.0.1 cannot be used/);
  await postgres.start();
  await says(west, 'waiter', heldByEast);

  await east.halt('SIGKILL');
  await running(west, 'waiter');
  await east.restart();
  expect((await east.api.waitFor('holder')).status).toMatchObject({
    phase: 'Error',
    message: expect.stringContaining('lost the lock'),
  });
  expect(isOver(await west.api.get('waiter'))).toBe(false);
});
