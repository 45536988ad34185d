import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { manifest, SAYING, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const workflow = (spec) => manifest('Workflow', { generateName: 'w-' }, spec);

function serverWith(config) {
  const held = {};
  beforeAll(async () => Object.assign(held, await startServer({ config })));
  afterAll(() => held.stop?.());
  return held;
}

describe('a submit', () => {
  const server = serverWith({});

  test('with faults is a 400 that names every place, and creates nothing', async () => {
    const tasks = [
      { name: 'a', template: 'work', dependencies: ['b'] },
      { name: 'b', template: 'work', dependencies: ['a'] },
      { name: 'c', template: 'wrok' },
    ];
    const api = server.api.in('faults');
    const refusal = await api
      .submit(workflow(specOf({ name: 'main', dag: { tasks } }, shell('work', 'true'))))
      .catch((error) => error);
    expect(refusal.status).toBe(400);
    expect(refusal.message).toMatch(/spec.templates\[0\].dag.tasks\[2\].template: .*wrok/);
    expect(refusal.message).toMatch(/cycle/);
    await expect(api.apply('kind: Workflow\nspec: [\n')).rejects.toThrow(/line \d+, column \d+: invalid YAML/);
    expect((await api.call('GET', api.workflows())).items).toEqual([]);
  });

  test('gets its warnings in the reply', async () => {
    const { status } = await server.api.submit(workflow({ ...SAYING, nodeSelector: { disk: 'ssd' } }));
    expect(status.conditions).toEqual([
      { type: 'SpecWarning', status: 'True', message: expect.stringContaining('nodeSelector') },
    ]);
  });

  test.each([null, 1, 'x', [], [[]], {}, { a: { b: 1 } }])(
    'with %j in any field is refused or taken, and never a 500',
    async (odd) => {
      const sound = workflow(SAYING);
      const variants = [
        odd,
        ...['apiVersion', 'kind', 'metadata', 'spec', 'status'].map((key) => ({ ...sound, [key]: odd })),
        ...['name', 'namespace', 'labels', 'annotations', 'finalizers', 'ownerReferences'].map((key) => ({
          ...sound,
          metadata: { generateName: 'w-', [key]: odd },
        })),
        ...['templates', 'arguments', 'workflowTemplateRef'].map((key) => workflow({ ...SAYING, [key]: odd })),
      ];
      for (const each of variants) {
        const body = JSON.stringify({ workflow: each, serverDryRun: true });
        const sent = await server.api.fetch('/api/v1/workflows/odd', { method: 'POST', body });
        const applied = await server.api.fetch('/api/headway/apply?dryRun=true&parameter=a=b', {
          method: 'POST',
          body: JSON.stringify(each),
        });
        for (const { status } of [sent, applied]) expect([200, 400], body).toContain(status);
      }
    },
  );

  test('of a file with very many documents is refused', () =>
    expect(server.api.apply('---\nkind: ConfigMap\n'.repeat(1001))).rejects.toMatchObject({ status: 413 }));

  describe('of a file so large that a thread reads it', () => {
    const padding = '# a comment\n'.repeat(10_000);
    const template = (step) =>
      `${padding}kind: WorkflowTemplate\nmetadata: {name: large}\nspec:\n  templates:\n    - {name: pause, suspend: {}}\n    - name: main\n      steps:\n        - - name: a\n            ${step}\n`;
    const items = (last) =>
      `template: pause\n            withItems: [{id: 12345678901234567891}, ${'x'.repeat(70_000)}, ${last}]`;

    test('names the line of each fault', () =>
      expect(server.api.apply(template('template: puase'))).rejects.toThrow(
        /line 10009, column 13: .*did you mean 'pause'/,
      ));

    test('keeps a long number, and shows what would change', async () => {
      await server.api.apply(template(items('old')));
      const stored = await server.api.fetch('/api/v1/workflow-templates/default/large');
      expect(await stored.text()).toContain('12345678901234567891');
      const reply = await server.api.fetch('/api/headway/apply?dryRun=true', {
        method: 'POST',
        body: template(items('new')),
      });
      const [{ change }] = (await reply.json()).objects;
      expect(change.before).toContain('id: 12345678901234567891\n');
      expect(change.after).toBe(change.before.replace('- old', '- new'));
    });
  });

  test.each([
    ['True', 200],
    ['1', 200],
    ['', 400],
    ['yes please', 400],
  ])('with dryRun=%s answers %d, and creates nothing', async (value, status) => {
    const body = JSON.stringify(workflow(specOf(shell('main', 'true'))));
    const reply = await server.api.fetch(`/api/headway/apply?namespace=dry&dryRun=${value}`, { method: 'POST', body });
    expect(reply.status).toBe(status);
    expect((await server.api.call('GET', '/api/v1/workflows/dry')).items).toEqual([]);
  });

  test('that nests without end is refused', async () => {
    const body = `{"workflow":{"spec":${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}}}`;
    expect((await server.api.fetch('/api/v1/workflows/deep', { method: 'POST', body })).status).toBe(400);
  });
});

describe('under templateReferencing: Strict', () => {
  const server = serverWith({ workflowRestrictions: { templateReferencing: 'Strict' } });
  const workflowTemplateRef = { name: 'approved' };
  beforeAll(() => server.api.apply(manifest('WorkflowTemplate', workflowTemplateRef, SAYING)));

  test('a workflow may choose a template and give it arguments', async () => {
    const spec = { workflowTemplateRef, arguments: { parameters: [{ name: 'word', value: 'x' }] }, priority: 1 };
    const { metadata } = await server.api.submit(workflow(spec));
    expect((await server.api.waitFor(metadata.name)).status.phase).toBe('Succeeded');
  });

  test.each([
    ['spec: workflows must use workflowTemplateRef', SAYING],
    ['spec.podSpecPatch', { workflowTemplateRef, podSpecPatch: '{"hostPID": true}' }],
    ['spec.templates', { workflowTemplateRef, templates: [shell('main', 'id')] }],
    ['spec.hooks', { workflowTemplateRef, hooks: { exit: { template: 'main' } } }],
    ['spec.artifactGC.serviceAccountName', { workflowTemplateRef, artifactGC: { serviceAccountName: 'root' } }],
  ])('%s is refused by every way in', async (place, spec) => {
    await expect(server.api.submit(workflow(spec))).rejects.toThrow(place);
    await expect(server.api.apply(workflow(spec))).rejects.toThrow(place);
  });

  test("a submit's options are no way round", async () => {
    const body = {
      resourceKind: 'WorkflowTemplate',
      resourceName: 'approved',
      submitOptions: { serviceAccount: 'root' },
    };
    await expect(server.api.call('POST', server.api.workflows('submit'), body)).rejects.toThrow(
      'spec.serviceAccountName',
    );
  });
});
