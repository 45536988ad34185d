import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { headway } from '@/testing/product/cli';
import { nodeCalled } from '@/testing/product/client';
import { scratch } from '@/testing/product/scratch';
import { startServer } from '@/testing/product/server';
import { serve } from '@/testing/server';
import { manifestText } from '@/testing/workflow-tests';

const WORKFLOW = manifestText(`
  entrypoint: main
  templates:
    - name: main
      steps:
        - - {name: start, template: job}
        - - name: tell
            inline:
              plugin: {job: {expression: "is not ours", id: "{{steps.start.outputs.parameters.id}}"}}
    - name: job
      plugin: {job: {long: 12345678901234567890, none: null}}
      outputs: {parameters: [{name: id, valueFrom: {supplied: {}}}]}`);

const DONE = { node: { phase: 'Succeeded', outputs: { parameters: [{ name: 'id', value: 'j-7' }] } } };

/** It gives `state.reply`, and hangs while there is none. */
async function plugin(state) {
  const bodies = [];
  const url = await serve(async (request, response) => {
    bodies.push(await text(request));
    if (state.reply) response.end(JSON.stringify(state.reply));
  });
  return { bodies, config: { local: { plugins: { job: { url } } } } };
}

test('a plugin step says what it waits for, outlasts a restart, hands its outputs on, and keeps its timeout', async () => {
  const state = { reply: { node: { phase: 'Running', message: 'half way' }, requeue: '1h' } };
  const { bodies, config } = await plugin(state);
  const server = await startServer({ config });
  onTestFinished(() => server.stop());
  await server.cli(['apply', '-f', '-'], WORKFLOW);
  await server.api.waitFor('w', (run) => nodeCalled(run, 'start')?.message === 'job says: half way');
  expect((await server.cli(['why', 'w'])).stdout).toContain('for its plugin to finish: job says: half way');

  state.reply = DONE;
  await server.restart('SIGKILL');
  expect((await server.api.waitFor('w')).status.phase).toBe('Succeeded');
  expect(bodies).toHaveLength(3);
  expect(bodies[1]).toContain('{"job":{"long":12345678901234567890,"none":null}}');
  expect(JSON.parse(bodies[2]).template.plugin.job.id).toBe('j-7');

  state.reply = undefined;
  const templates = [{ name: 'main', timeout: '1s', plugin: { job: {} } }];
  await server.api.submit({ metadata: { name: 'hangs' }, spec: { entrypoint: 'main', templates } });
  expect(nodeCalled(await server.api.waitFor('hangs'), 'hangs')).toMatchObject({
    type: 'Plugin',
    phase: 'Failed',
    message: 'timeout: Step exceeded its deadline of 1s',
  });
});

test('headway test stubs a plugin step, or calls the plugin for real', async () => {
  const { bodies, config } = await plugin({ reply: DONE });
  const testOf = (name, spec) =>
    manifestText(`\n  files: [w.yaml]\n  ${spec}`, { kind: 'WorkflowTest', metadata: `{name: ${name}}` });
  const cwd = scratch({
    'config.json': JSON.stringify(config),
    'w.yaml': WORKFLOW,
    'a.yaml': testOf('fails', 'stubs: [{step: start, exitCode: 1}]\n  expect: {phase: Failed}'),
    'b.yaml': testOf('real', 'stubs: [{step: start, real: true}]\n  expect: {steps: {start: {outputs: {id: j-7}}}}'),
  });
  const { stdout, stderr } = await headway(['test', 'a.yaml', 'b.yaml', '--config', 'config.json'], { cwd });
  expect(stdout + stderr).toContain('2 passed');
  expect(bodies).toHaveLength(1);
});
