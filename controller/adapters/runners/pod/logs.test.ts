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

test('a followed log goes on after a rotation, with no line lost or shown twice', async () => {
  const built = podOf(step);
  const line = (second, text) => `2030-01-01T00:00:0${second}.500000000Z ${text}\n`;
  const readings = [
    [line(1, 'a'), line(2, 'b'), line(3, 'same')],
    [line(3, 'same'), line(3, 'same'), line(4, 'c')],
    [line(5, 'd')],
  ];
  const since = [];
  const client = {
    async get() {
      const state = since.length < readings.length - 1 ? { running: {} } : { terminated: { exitCode: 0 } };
      return {
        ...built,
        spec: { ...built.spec, nodeName: 'node' },
        status: { containerStatuses: [{ name: 'main', state }] },
      };
    },
    stream: async ({ query }) =>
      Readable.from([Buffer.from(readings[since.push(query.sinceTime) - 1].join(''))], { objectMode: false }),
  };
  const options = { from: 1, follow: true, signal: new AbortController().signal };
  const shown = [];
  for await (const batch of createPodLogs({ client }).stream({ attempt: step.attempt, container: 'main' }, options)) {
    shown.push(...batch.map(({ number, text }) => `${number} ${text}`));
  }
  expect(shown).toEqual(['1 a', '2 b', '3 same', '4 same', '5 c', '6 d']);
  expect(since).toEqual([undefined, '2030-01-01T00:00:03Z', '2030-01-01T00:00:04Z']);
});
