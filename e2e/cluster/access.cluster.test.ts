import { afterAll, beforeAll, expect, test } from 'vitest';
import { POLL_OPTIONS } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { Client, nodeCalled } from '@/testing/product/client';
import { resultsOf } from '@/testing/product/frames';
import { manifest, SAYING, waiting } from '@/testing/product/manifests';
import { everyPath, THING } from '@/testing/product/paths';

const PRIVATE = 'known-only-inside';
const annotations = { 'workflows.argoproj.io/title': PRIVATE };
let installation;
let replica;
let uid;

async function grant(role, verbs, resources, subject) {
  await installation.kubectl(['create', 'role', role, `--verb=${verbs}`, `--resource=${resources}`]);
  await installation.kubectl(['create', 'rolebinding', role, `--role=${role}`, subject]);
}

/** A client whose token is that of a new service account with these rights in the namespace. */
async function account(name, verbs, resources = 'workflows.argoproj.io') {
  const { namespace } = installation;
  await installation.kubectl(['create', 'serviceaccount', name]);
  if (verbs) await grant(name, verbs, resources, `--serviceaccount=${namespace}:${name}`);
  return new Client(replica.url, (await installation.kubectl(['create', 'token', name])).trim(), namespace);
}

beforeAll(async () => {
  installation = await Installation.create();
  replica = await installation.start({ config: { server: { requestsPerSecond: 100_000 } } });
  const metadata = { name: THING, annotations };
  await replica.own.apply(manifest('WorkflowTemplate', metadata, SAYING));
  await replica.own.apply(manifest('CronWorkflow', metadata, { schedules: ['0 0 29 2 *'], workflowSpec: SAYING }));
  ({ uid } = (await replica.own.submit(waiting(THING, { annotations }))).metadata);
  await replica.own.act(THING, 'terminate');
  await replica.own.waitFor(THING);
});
afterAll(() => installation?.remove());

test('a token with no right learns nothing and changes nothing, by any page or route', {
  timeout: 300_000,
}, async () => {
  const { namespace } = installation;
  const nobody = await account('nobody');
  const body = JSON.stringify({
    ...waiting('new'),
    workflow: waiting('new'),
    resourceKind: 'WorkflowTemplate',
    resourceName: THING,
  });
  const answered = new Set();
  for (const path of everyPath({ namespace, uid })) {
    for (const method of ['GET', 'POST', 'PUT', 'DELETE']) {
      const response = await nobody.fetch(`${path}?namespace=${namespace}`, {
        method,
        body: method === 'GET' ? undefined : body,
      });
      const isStream = response.headers.has('x-accel-buffering');
      expect((isStream ? await response.body.cancel() : await response.text()) ?? '', path).not.toContain(PRIVATE);
      expect(response.status, path).not.toBe(500);
      if (response.ok && !response.headers.get('content-type').includes('html')) answered.add(`${method} ${path}`);
    }
  }
  // These tell only of the caller and of Headway itself, or list what the caller may see.
  const harmless = [
    '/api/v1/info',
    '/api/v1/userinfo',
    '/api/v1/version',
    '/api/headway/attention',
    '/api/headway/examples',
    '/api/headway/manual',
    '/api/headway/openapi.json',
    '/api/headway/settings',
    '/api/headway/rights',
  ];
  expect(answered).toEqual(new Set(harmless.map((path) => `GET ${path}`)));
  expect(await nobody.call('GET', '/api/headway/attention')).toEqual({ episodes: {}, more: 0 });
  expect(replica.program.stderr).not.toMatch(/serviceaccount[^\n]*"audit"/);
});

test('a token that the cluster does not know is a stranger', async () => {
  expect((await new Client(replica.url, 'made.up.token').fetch('/api/v1/userinfo')).status).toBe(401);
});

test('a reader sees runs in that namespace alone, but no log, and cannot act', async () => {
  const reader = await account('reader', 'get,list,watch');
  expect((await reader.get(THING)).metadata.annotations).toMatchObject(annotations);
  const events = resultsOf(await reader.fetch(`/api/v1/workflow-events/${reader.namespace}`));
  expect((await events.next()).value.type).toBe('ADDED');
  await events.return();
  for (const path of ['/api/v1/workflows', '/api/v1/workflows/kube-system', reader.workflows(THING, 'log')]) {
    expect([path, (await reader.fetch(path)).status]).toEqual([path, 403]);
  }
  for (const action of ['retry', 'resubmit'])
    await expect(reader.act(THING, action)).rejects.toMatchObject({ status: 403 });
});

test("the rights that the dashboard's buttons follow are the caller's own, for each namespace and kind", async () => {
  const retrier = await account('retrier', 'get,update');
  const rights = (query) => retrier.call('GET', `/api/headway/rights?${new URLSearchParams(query)}`);
  const { namespace } = retrier;
  const none = { create: false, update: false, delete: false };
  expect(await retrier.call('GET', '/api/headway/settings')).not.toHaveProperty('rights');
  expect(await rights({ namespace, name: THING })).toEqual({ ...none, update: true });
  expect(await rights({ namespace: 'kube-system', name: THING })).toEqual(none);
  expect(await rights({ namespace, resource: 'cronworkflows' })).toEqual(none);
});

test('an operator acts under their own name, cannot borrow a template that they may not read, and loses what is taken away', async () => {
  const operator = await account('operator', 'get,create,update');
  await operator.submit(waiting('theirs'));
  await operator.waitFor('theirs', (workflow) => nodeCalled(workflow, 'gate'));
  const { labels } = (await operator.act('theirs', 'stop')).metadata;
  const name = `system-serviceaccount-${operator.namespace}-operator`;
  expect(labels).toMatchObject({ 'workflows.argoproj.io/creator': name, 'workflows.argoproj.io/actor': name });

  const borrowing = manifest('Workflow', { name: 'borrowed' }, { workflowTemplateRef: { name: THING } });
  await expect(operator.submit(borrowing)).rejects.toThrow(/403.*get workflowtemplates/);

  await installation.kubectl(['delete', 'rolebinding', 'operator']);
  await expect.poll(async () => (await operator.fetch(operator.workflows('theirs'))).status, POLL_OPTIONS).toBe(403);
});

test("the cluster's events about a run are passed on", async () => {
  const query = `listOptions.fieldSelector=involvedObject.name=${THING}`;
  const events = resultsOf(await replica.own.fetch(`/api/v1/stream/events/${installation.namespace}?${query}`));
  expect((await events.next()).value.involvedObject.uid).toBe(uid);
  await events.return();
});
