import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { LABEL } from '@/lib/model/labels';
import { podOf, shell, stepOf } from '@/testing/runners/pod';
import { createPodLogs } from './logs';

const step = stepOf(shell('true'));

/** The kubelet shows that main has started only from the third look at the pod on. */
function pageWhileKubeletLags(resultLabels) {
  const built = podOf(step);
  const pod = { ...built, spec: { ...built.spec, nodeName: 'node' } };
  const started = { ...pod, status: { containerStatuses: [{ name: 'main', state: { running: {} } }] } };
  let looks = 0;
  const client = {
    get: async () => (++looks < 3 ? pod : started),
    list: async () => ({
      items: [{ metadata: { ...pod.metadata, labels: { ...pod.metadata.labels, ...resultLabels } } }],
    }),
    stream: async () => Readable.from([Buffer.from('hello\n')], { objectMode: false }),
  };
  return createPodLogs({ client }).page({ attempt: step.attempt, container: 'main' }, { count: 9 });
}

test('the log of a step that has reported its end waits for the kubelet', async () => {
  expect((await pageWhileKubeletLags({ [LABEL.reportOutputsCompleted]: 'true' })).lines).toMatchObject([
    { text: 'hello' },
  ]);
});

test('the log of a step that is yet to start is empty for now', async () => {
  expect(await pageWhileKubeletLags({})).toMatchObject({ lines: [], complete: false });
});
