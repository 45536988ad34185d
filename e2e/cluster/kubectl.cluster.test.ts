import { afterAll, beforeAll, expect, test } from 'vitest';
import { POLL_OPTIONS } from '@/testing/cluster/cluster';
import { Installation } from '@/testing/cluster/replicas';
import { stepsWorkflow } from '@/testing/cluster/workflows';
import { nodeCalled } from '@/testing/product/client';

let installation;
let api;
beforeAll(async () => {
  installation = await Installation.create();
  api = (await installation.start()).own;
});
afterAll(() => installation?.remove());

const kubectl = (line, input) => installation.kubectl(line.split(' '), input);
const create = (workflow) => kubectl('create -f -', workflow);

async function startEndless(name) {
  await create(stepsWorkflow(name, [{ template: 'endless' }]));
  await api.waitFor(name, (workflow) => nodeCalled(workflow, 'endless-0')?.phase === 'Running');
}

test("a created workflow runs, and shows in kubectl's columns, labels and events", async () => {
  await create(stepsWorkflow('created', [{ template: 'quick' }]));
  await kubectl('wait wf/created --for=condition=Completed --timeout=100s');
  const table = await kubectl('get wf -l workflows.argoproj.io/phase=Succeeded,workflows.argoproj.io/completed=true');
  expect(table).toMatch(/^NAME +STATUS +PROGRESS +AGE +FINISHED +MESSAGE\ncreated +Succeeded +1\/1 /);
  const reasons = async () => (await kubectl('get events -o jsonpath={.items[*].reason}')).split(' ');
  const expected = ['WorkflowRunning', 'WorkflowNodeSucceeded', 'WorkflowSucceeded'];
  await expect.poll(reasons, POLL_OPTIONS).toEqual(expect.arrayContaining(expected));
});

test('a patch of spec.shutdown ends a run', async () => {
  await startEndless('patched');
  await kubectl('patch wf patched --type=merge -p {"spec":{"shutdown":"Terminate"}}');
  const { status } = await api.waitFor('patched');
  expect(status).toMatchObject({ phase: 'Failed', message: "Stopped with strategy 'Terminate'" });
});

test('deleting a run removes its pods', async () => {
  await startEndless('deleted');
  await kubectl('delete wf deleted');
  await expect.poll(() => kubectl('get pods -l workflows.argoproj.io/workflow=deleted -o name'), POLL_OPTIONS).toBe('');
  await expect(api.get('deleted')).rejects.toMatchObject({ status: 404 });
});

test.each([
  ['no-entrypoint', { templates: [] }],
  ['wrong-types', { entrypoint: 7, templates: 'none', arguments: { parameters: 7 }, ttlStrategy: [] }],
  ['null-members', { entrypoint: 'main', templates: [null], arguments: { parameters: [null] } }],
])('the malformed workflow %s ends with a message, and is listed', async (name, spec) => {
  await create({ ...stepsWorkflow(name, []), spec });
  const { status } = await api.waitFor(name);
  expect(status).toMatchObject({ phase: 'Failed', message: expect.stringContaining('invalid spec') });
  expect((await api.call('GET', api.workflows())).items.map(({ metadata }) => metadata.name)).toContain(name);
});
