// What the real argo CLI does over gRPC is in e2e/clients.
import { once } from 'node:events';
import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { METHODS } from '@/controller/api/grpc/schema';
import { GrpcClient } from '@/testing/product/grpc';
import { manifest, SAYING, script, waiting } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const namespace = 'default';
const OPEN_REQUESTS = 5;
let server;
beforeAll(async () => {
  const config = { server: { openRequests: OPEN_REQUESTS } };
  server = await startServer({ config, env: { HEADWAY_READ_ONLY_TOKEN: 'reader' } });
});
afterAll(() => server?.stop());

const failure = (call) =>
  call.then(
    () => 'none',
    ({ code, details }) => `${status[code]}: ${details}`,
  );

test('a workflow is created, watched to its end, and its log is read', async () => {
  const grpc = new GrpcClient(server);
  const watch = grpc.stream('WatchWorkflows', { namespace, listOptions: { fieldSelector: 'metadata.name=seen' } });
  await once(
    watch.on('error', () => {}),
    'metadata',
  );
  await grpc.call('CreateWorkflow', { namespace, workflow: script('seen', 'echo one; echo two') });
  for await (const { object } of watch) if (object.status.phase === 'Succeeded') break;
  watch.cancel();
  const lines = await grpc.stream('WorkflowLogs', { namespace, name: 'seen', logOptions: { tailLines: 1 } }).toArray();
  expect(lines).toMatchObject([{ content: 'two' }]);
  const { apiVersion, kind, ...overRest } = await server.api.get('seen');
  expect(await grpc.call('GetWorkflow', { namespace, name: 'seen' })).toMatchObject(overRest);
  expect((await grpc.call('GetArchivedWorkflow', { namespace, name: 'seen' })).metadata.uid).toBe(
    overRest.metadata.uid,
  );
});

test('every method needs a token', async () => {
  const clients = [new GrpcClient({ url: server.url }), new GrpcClient({ url: server.url, token: 'wrong' })];
  for (const { name } of METHODS)
    for (const grpc of clients) expect(await failure(grpc.call(name.split('/')[2])), name).toMatch(/^UNAUTHENTICATED/);
});

test('a read-only token reads and changes nothing, and a foreign host name is refused', async () => {
  const reader = new GrpcClient({ url: server.url, token: 'reader' });
  expect(await failure(reader.call('ListWorkflows'))).toBe('none');
  const create = reader.call('CreateWorkflow', { namespace, workflow: waiting('never') });
  expect(await failure(create)).toMatch(/^PERMISSION_DENIED/);
  const rebound = new GrpcClient(server, { authority: 'other.example' });
  expect(await failure(rebound.call('GetVersion'))).toMatch(/^PERMISSION_DENIED.*allowedHosts/);
});

test("failures have gRPC's codes", async () => {
  const grpc = new GrpcClient(server);
  const create = (workflow) => failure(grpc.call('CreateWorkflow', { namespace, workflow }));
  expect(await create(waiting('twice'))).toBe('none');
  expect(await create(waiting('twice'))).toMatch(/^ALREADY_EXISTS/);
  expect(await create(script('large', 'x'.repeat(17 * 2 ** 20)))).toMatch(/^RESOURCE_EXHAUSTED/);
  const templates = Array.from({ length: 200 }, (_, index) => ({ name: `é ${index}` }));
  expect(await create(manifest('Workflow', { name: 'faulty' }, { templates }))).toMatch(/^INVALID_ARGUMENT.*é.*…$/s);
  expect(await failure(grpc.call('WorkflowLogs', { namespace, name: 'absent' }))).toMatch(/^NOT_FOUND/);
  expect(await failure(grpc.call('GetWorkflow', Buffer.from('nonsense')))).toMatch(/^INVALID_ARGUMENT/);
  expect(await failure(grpc.call('ListSensors'))).toMatch(/^UNIMPLEMENTED/);
});

test('gRPC and REST share the limit on open requests, and a cancelled watch frees its place', async () => {
  const reader = new GrpcClient({ url: server.url, token: 'reader' });
  const watches = Array.from({ length: OPEN_REQUESTS }, () => reader.stream('WatchWorkflows').on('error', () => {}));
  await Promise.all(watches.map((watch) => once(watch, 'metadata')));
  const overRest = async () =>
    (await fetch(`${server.url}/api/v1/version`, { headers: { authorization: 'Bearer reader' } })).status;
  expect(await overRest()).toBe(429);
  expect(await failure(reader.call('GetVersion'))).toMatch(/^RESOURCE_EXHAUSTED/);
  for (const watch of watches) watch.cancel();
  await expect.poll(overRest, { timeout: 60_000 }).toBe(200);
});

test("a webhook's bindings see its payload and its metadata", async () => {
  await server.api.apply(manifest('WorkflowTemplate', { name: 'saying' }, SAYING));
  const submit = { workflowTemplateRef: { name: 'saying' }, metadata: { name: 'payload.name' } };
  const event = { selector: 'metadata["x-kind"] == ["push"] && discriminator == "a/b"' };
  await server.api.apply(manifest('WorkflowEventBinding', { name: 'hook' }, { event, submit }));
  const grpc = new GrpcClient(server, { headers: { 'x-kind': 'push' } });
  await grpc.call('ReceiveEvent', { namespace, discriminator: 'a/b', payload: { name: 'pushed' } });
  expect((await server.api.waitFor('pushed')).status.phase).toBe('Succeeded');
});

test('an open watch does not keep the server from stopping, and no call was logged as an error', async () => {
  await server.api.act('twice', 'terminate');
  const watch = new GrpcClient(server).stream('WatchWorkflows');
  const ended = failure(watch.toArray());
  await once(watch, 'metadata');
  expect(await server.halt()).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/"level":(50|"error")/) });
  expect(await ended).toMatch(/^UNAVAILABLE/);
});
