import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { NodeTree } from '@/lib/model/tree';
import { shell, stepOf } from '@/testing/runners/pod';
import { Repositories } from '../../artifacts/repositories';
import { storedLogHistory } from './log-history';
import { createPodLogs } from './logs';

const { attempt } = stepOf(shell('true'));
const archivedAt = (key) => ({ outputs: { artifacts: [{ name: 'main-logs', s3: { key } }] } });

/** Of a step that has no pod. */
async function pageOf(node, range = { count: 2 }) {
  const dataDir = await mkdtemp(join(tmpdir(), 'headway-archive-'));
  onTestFinished(() => rm(dataDir, { recursive: true }));
  await mkdir(join(dataDir, 'artifacts/team'), { recursive: true });
  await writeFile(join(dataDir, 'artifacts/team/main.log'), 'one\ntwo\nthree');
  const nothing = { get: async () => undefined };
  const nodes = NodeTree.of([{ id: attempt.nodeId, name: 'a', parentId: '', epoch: 0, phase: 'Failed', ...node }]);
  const runs = { get: async () => ({ metadata: attempt.run, spec: {}, frozen: {}, status: {}, nodes }) };
  const history = storedLogHistory(runs, new Repositories({ objects: nothing, dataDir }));
  return createPodLogs({ client: nothing, history }).page({ attempt, container: 'main' }, range);
}

test('a log comes from the archive once its pod has gone', async () => {
  const lines = [
    { number: 2, text: 'two' },
    { number: 3, text: 'three' },
  ];
  expect(await pageOf(archivedAt('main.log'))).toEqual({ lines, total: 3, complete: true });
  expect((await pageOf(archivedAt('main.log'), { from: 2, count: 1 })).lines).toEqual([lines[0]]);
});

test.each([
  ['was not archived', {}],
  ['was collected', archivedAt('absent.log')],
  ["is a later attempt's", { ...archivedAt('main.log'), epoch: 1 }],
])('a log that %s is said to be gone', async (_, node) => {
  expect(await pageOf(node)).toMatchObject({ lines: [], complete: true, notice: expect.stringContaining('deleted') });
});

test('a step whose pod is yet to come has a log that is yet to come', async () => {
  expect(await pageOf({ phase: 'Pending' })).toEqual({ lines: [], total: 0, complete: false });
});
