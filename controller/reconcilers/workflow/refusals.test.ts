import { describe, expect, it, vi } from 'vitest';
import { HeadwayError } from '@/lib/model/errors';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Bench } from '@/testing/workflow-controller';

const MINUTE_MS = 60_000;
const refuseReads = (bench, code) =>
  vi.spyOn(bench.store.objects, 'get').mockRejectedValue(new HeadwayError(code, 'not at the cluster scope'));
const fromConfigMap = { name: 'p', valueFrom: { default: 'x', configMapKeyRef: { name: 'settings', key: 'p' } } };
const group = [
  { name: 'a', template: 'work' },
  { name: 'b', template: 'reads' },
];
const reader = workflow({ steps: [group] }, [leaf('reads', { inputs: { parameters: [fromConfigMap] } })]);

describe('an object that the controller is forbidden to read', () => {
  const ref = { name: 'shared', clusterScope: true };

  it.each([
    ['workflowTemplateRef', JSON.stringify({ spec: { workflowTemplateRef: ref } })],
    ['templateRef', workflow({ steps: [[{ name: 'a', templateRef: { ...ref, template: 't' } }]] })],
  ])('ends the run that names it in %s, with the reason', async (_, manifest) => {
    const bench = new Bench();
    refuseReads(bench, 'Forbidden');
    await bench.submit('wf', manifest);
    await bench.pass(MINUTE_MS);
    expect(bench.run('wf').status).toMatchObject({
      phase: 'Error',
      message: "the ClusterWorkflowTemplate 'shared' cannot be read: not at the cluster scope",
    });
  });

  it('ends only the step that needs it, which does not fall back on its default', async () => {
    const bench = new Bench();
    refuseReads(bench, 'Forbidden');
    await bench.submit('wf', reader);
    await bench.pass(MINUTE_MS);
    expect(bench.started.map(({ nodeName }) => nodeName)).toEqual(['wf[0].a']);
    expect(bench.run('wf').nodes.named('wf[0].b')).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining("the ConfigMap 'settings' cannot be read"),
    });
  });

  it('ends nothing if the refusal is brief, even after a long outage', async () => {
    const bench = new Bench();
    await bench.store.objects.create(CONFIG_MAP, { metadata: { namespace: 'default', name: 'settings' } });
    const reads = refuseReads(bench, 'Unavailable');
    await bench.submit('wf', reader);
    await bench.pass(MINUTE_MS);
    reads.mockReset().mockRejectedValueOnce(new HeadwayError('Forbidden', 'the server is starting'));
    await bench.pass(MINUTE_MS);
    expect(bench.started).toHaveLength(2);
  });
});

describe('a write that is called invalid', () => {
  it('does not end its run for one refusal at the end of an outage', async () => {
    const bench = new Bench();
    bench.rejection = () => new HeadwayError('Unavailable', 'down');
    await bench.submit('wf', workflow(leaf('main')));
    await bench.pass(MINUTE_MS);
    bench.rejection = vi.fn().mockReturnValueOnce(new HeadwayError('Invalid', 'a proxy is starting'));
    await bench.pass(MINUTE_MS);
    expect(bench.run('wf').status.phase).toBe('Running');
  });

  it('ends its run if it is refused time after time', async () => {
    const bench = new Bench();
    bench.rejection = ({ status }) => (status.phase === 'Error' ? undefined : new HeadwayError('Invalid', 'never'));
    await bench.submit('wf', workflow(leaf('main')));
    await bench.pass(MINUTE_MS);
    expect(bench.run('wf').status).toMatchObject({ phase: 'Error', message: expect.stringContaining('never') });
  });
});
