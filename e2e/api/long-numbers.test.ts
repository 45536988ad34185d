import { afterAll, beforeAll, expect, test } from 'vitest';
import { nodesOf } from '@/testing/product/client';
import { manifest, SAYING, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const ID = '1234567890123456789';
let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

/** Each `"ID"` in it is sent as a bare number. */
const post = (path, body) =>
  server.api.fetch(path, { method: 'POST', body: JSON.stringify(body).replaceAll('"ID"', ID) });
const textOf = async (path) => (await server.api.fetch(path)).text();

async function logOf(name) {
  expect((await server.api.waitFor(name)).status.phase).toBe('Succeeded');
  return textOf(server.api.workflows(name, 'log?logOptions.container=main'));
}

test('a parameter, an item, jsonpath and fromJSON keep every digit, also after a restart', async () => {
  const say = { ...shell('say', 'echo "<{{inputs.parameters.text}}>"'), inputs: { parameters: [{ name: 'text' }] } };
  const call = (name, value, more) => ({
    name,
    template: 'say',
    arguments: { parameters: [{ name: 'text', value }] },
    ...more,
  });
  const calls = [
    call('parameter', '{{workflow.parameters.id}}'),
    call('item', '{{item.id}}', { withItems: [{ id: 'ID' }] }),
    call('jsonpath', "{{=jsonpath(workflow.parameters.record, '$.id')}}"),
    call('from-json', '{{=fromJSON(workflow.parameters.record).id}}'),
    call('neighbour', 'wrong', { when: '{{workflow.parameters.id}} == 1234567890123456788' }),
  ];
  const parameters = [
    { name: 'id', value: 'ID' },
    { name: 'record', value: { id: 'ID' } },
  ];
  const spec = {
    ...specOf({ name: 'main', steps: [[{ name: 'gate', template: 'gate' }], calls] }, say, {
      name: 'gate',
      suspend: {},
    }),
    arguments: { parameters },
  };
  await post(server.api.workflows(), { workflow: manifest('Workflow', { name: 'ids' }, spec) });
  await server.api.waitFor('ids', (workflow) => nodesOf(workflow).some(({ type }) => type === 'Suspend'));
  await server.restart();
  await server.api.act('ids', 'resume');
  expect((await logOf('ids')).match(/<\w+>/g)).toEqual(Array(4).fill(`<${ID}>`));
  expect(await textOf(server.api.workflows('ids'))).toContain(`"withItems":[{"id":${ID}}]`);
});

test("a webhook's id reaches the step", async () => {
  await server.api.apply(manifest('WorkflowTemplate', { name: 'say' }, SAYING));
  const submit = {
    workflowTemplateRef: { name: 'say' },
    metadata: { name: '"hooked"' },
    arguments: { parameters: [{ name: 'word', valueFrom: { event: 'payload.id' } }] },
  };
  await server.api.apply(
    manifest('WorkflowEventBinding', { name: 'b' }, { event: { selector: `payload.id == ${ID}` }, submit }),
  );
  await post('/api/v1/events/default/x', { id: 'ID' });
  expect(await logOf('hooked')).toContain(`said ${ID}`);
});
