// Headway on Argo's database. Every step here is a suspend step, so no pod is needed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { SECRET } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import { archive, createArgoTables, endedWorkflow } from '@/testing/argo-tables';
import { NO_ARGO_CONTROLLER, startArgoController } from '@/testing/cluster/argo-controller';
import { testCluster } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { temporaryFolder } from '@/testing/folder';
import { TestMariadb } from '@/testing/mariadb';
import { CREDENTIALS, TestPostgres } from '@/testing/postgres';
import { headway } from '@/testing/product/cli';
import { nodeCalled } from '@/testing/product/client';
import { startServer } from '@/testing/product/server';
import { eventually } from '@/testing/stores/subject';

const MUTEX = { mutexes: [{ name: 'm', database: true }] };
const SEMAPHORE = { semaphores: [{ database: { key: 's' } }] };

async function setUp(Server) {
  const [client, database] = [await testCluster(), await Server.create()];
  onTestFinished(() => database.remove());
  const installation = await Installation.forTest();
  const { namespace } = installation;
  await client.create(SECRET, { metadata: { namespace, name: 'database' }, stringData: CREDENTIALS });
  const stored = (name) => client.get(WORKFLOW, { namespace, name });
  return {
    client,
    database,
    installation,
    namespace,
    stored,
    create: (workflow) => client.create(WORKFLOW, { ...workflow, metadata: { ...workflow.metadata, namespace } }),
    reaches: (name, expected) => eventually(async () => expect(await stored(name)).toMatchObject(expected)),
    says: (server, name, text) =>
      eventually(async () => expect((await server.cli(['why', name, '-n', namespace])).stdout).toMatch(text)),
    imported: (config, dataDir) => {
      const file = join(temporaryFolder(), 'config.yaml');
      writeFileSync(file, JSON.stringify({ ...config, namespace }));
      return headway(['import', '--config', file, '--data-dir', dataDir]);
    },
  };
}

/** One step, `ask`. */
function asking(name, { ofRun, ofStep, duration, ...spec } = {}) {
  const templates = [
    { name: 'main', steps: [[{ name: 'ask', template: 'ask' }]] },
    { name: 'ask', suspend: { duration }, synchronization: ofStep },
  ];
  return { metadata: { name }, spec: { entrypoint: 'main', synchronization: ofRun, templates, ...spec } };
}

const asks = (workflow) => nodeCalled(workflow, 'ask')?.phase === 'Running';

test('offloaded nodes show once the database is back, and `headway import` can be repeated', async () => {
  const { database, installation, namespace, create, says, imported } = await setUp(TestPostgres);
  const config = { persistence: { postgresql: { ...database.settings, tableName: 'offloads' } } };
  const dataDir = temporaryFolder();
  expect(await imported(config, dataDir)).toMatchObject({ code: 1, stderr: expect.stringContaining('no table') });
  await createArgoTables(database, 'jsonb');
  const { spec, status } = endedWorkflow('huge', undefined, 'out of luck');
  const { nodes, ...head } = status;
  const { metadata } = await create({
    metadata: { name: 'huge' },
    spec,
    status: { ...head, offloadNodeStatusVersion: 'fnv:1' },
  });
  await database.query("INSERT INTO offloads VALUES ('default', ?, 'fnv:1', ?)", [metadata.uid, JSON.stringify(nodes)]);
  for (const [name, body] of [['old'], ['bad', '{}']]) {
    const workflow = endedWorkflow(name);
    await archive(
      database,
      { ...workflow, metadata: { ...workflow.metadata, namespace } },
      { cluster: 'default', body },
    );
  }
  expect(await imported(config, dataDir)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Copied 1 run into .*history.db; 0 known already, 1 unreadable/),
    stderr: expect.stringContaining(`${namespace}/bad`),
  });
  expect((await imported(config, dataDir)).stdout).toMatch(/^Copied 0 runs .* 1 known already/);

  await database.stop();
  const attached = await installation.start({ mode: 'attach', config });
  await says(attached, 'huge', /cannot be read for now: Argo's database in PostgreSQL/);
  await database.start();
  await says(attached, 'huge', /Failed:\n.*out of luck/);
});

describe.skipIf(NO_ARGO_CONTROLLER)(`the real Argo${NO_ARGO_CONTROLLER || ''}`, () => {
  test.each([
    ['postgresql', TestPostgres],
    ['mysql', TestMariadb],
  ])('has its archive and its offloaded nodes read from %s', async (kind, Server) => {
    const { client, database, installation, namespace, create, reaches, imported } = await setUp(Server);
    const server = { ...database.settings, tableName: 'argo_workflows' };
    const config = { persistence: { archive: true, nodeStatusOffLoad: true, clusterName: 'east', [kind]: server } };
    await startArgoController(namespace, config);
    const parameters = [{ name: 'odd', value: 'naïve 🚀 \0' }];
    await create(asking('past', { duration: '0', arguments: { parameters } }));
    await create(asking('open'));
    await reaches('past', { metadata: { labels: { [LABEL.archivingStatus]: 'Archived' } } });
    await client.delete(WORKFLOW, { namespace, name: 'past' });
    await reaches('open', { status: { offloadNodeStatusVersion: expect.stringMatching(/^fnv:/) } });

    const { own } = await installation.start({ mode: 'attach', config });
    const archived = `/api/v1/archived-workflows?namespace=${namespace}`;
    const { uid } = await eventually(async () => (await own.call('GET', archived)).items[0].metadata);
    const past = await own.call('GET', `/api/v1/archived-workflows/${uid}`);
    expect(past).toMatchObject({ metadata: { name: 'past' }, spec: { arguments: { parameters } } });
    expect(nodeCalled(past, 'ask').phase).toBe('Succeeded');
    expect((await imported(config, temporaryFolder())).stdout).toMatch(/^Copied 1 run /);

    await own.waitFor('open', asks);
    await own.act('open', 'resume');
    expect((await own.waitFor('open')).status.phase).toBe('Succeeded');
  });

  test('shares locks with Headway, in tables that Headway made, and hands its open runs over', async () => {
    const { database, installation, namespace, create, stored, reaches, says } = await setUp(TestPostgres);
    const sharing = { postgresql: database.settings, pollSeconds: 1 };
    const peer = await startServer({ config: { synchronization: { ...sharing, controllerName: 'peer' } } });
    onTestFinished(() => peer.stop());
    await peer.api.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' }, stringData: CREDENTIALS });
    const theirs = peer.api.in(namespace);
    await theirs.submit(asking('peer-1', { ofRun: MUTEX }));
    await theirs.waitFor('peer-1', asks);
    await database.query('INSERT INTO sync_limit VALUES (?, 1)', [`${namespace}/s`]);

    const config = {
      persistence: { nodeStatusOffLoad: true, postgresql: { ...database.settings, tableName: 'argo_workflows' } },
      synchronization: { ...sharing, controllerName: 'main' },
    };
    const argo = await startArgoController(namespace, config);
    const attached = await installation.start({ mode: 'attach', config });
    await create(asking('holder', { ofRun: MUTEX, ofStep: SEMAPHORE }));
    await reaches('holder', { status: { phase: 'Pending', message: expect.stringContaining('Lock status: 1/1') } });
    await says(attached, 'holder', /held by .*peer-1 on the controller peer/);
    await theirs.act('peer-1', 'resume');
    await attached.own.waitFor('holder', ({ status }) => status.synchronization?.semaphore?.holding);

    await create(asking('waiter', { ofStep: SEMAPHORE }));
    await says(attached, 'waiter', /database semaphore s, 1 of 1 held, first in line; held by holder/);
    await theirs.submit(asking('peer-2', { ofRun: MUTEX }));
    await says(peer, 'peer-2', /held by .*holder on the controller main/);

    const holders = () => database.query('SELECT name, workflowkey, controller FROM sync_state WHERE held ORDER BY 1');
    const before = await holders();
    expect(before).toHaveLength(2);
    await argo.stop();
    await attached.halt();
    const { own } = await installation.start({ config });
    await own.submit(asking('new', { ofRun: SEMAPHORE }));
    await eventually(async () =>
      expect(await database.query("SELECT 1 FROM sync_state WHERE workflowkey LIKE '%/new'")).toHaveLength(1),
    );
    expect(await holders()).toEqual(before);
    expect(asks(await own.get('waiter'))).toBe(false);

    for (const [api, name] of [
      [own, 'holder'],
      [theirs, 'peer-2'],
      [own, 'waiter'],
      [own, 'new'],
    ]) {
      await api.waitFor(name, asks);
      await api.act(name, 'resume');
      expect((await api.waitFor(name)).status.phase).toBe('Succeeded');
    }
    expect((await stored('holder')).status.offloadNodeStatusVersion).toBeUndefined();
    await eventually(async () => expect(await database.query('SELECT * FROM sync_state')).toEqual([]));
  });
});
