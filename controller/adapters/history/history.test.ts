import { expect, onTestFinished, test } from 'vitest';
import { fromArgoWorkflow } from '@/lib/model/from-argo';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { describeHistoryContract } from '@/testing/contracts/store/history';
import { temporaryFolder } from '@/testing/folder';
import { openTestHistory } from '@/testing/stores/history';
import { endRun, startRun } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { CopiedHistory } from './copies';
import { isHistoryInStore } from './index';
import { openHistoryFile } from './sqlite-client';

describeHistoryContract('the local store', async () => {
  const store = await openTestStore();
  return { runs: store.runs, open: () => openTestHistory(store) };
});

describeHistoryContract('an SQLite file of its own', async () => {
  const store = await openTestStore({ keepsHistory: false });
  const dataDir = temporaryFolder();
  return { runs: store.runs, open: () => openTestHistory({ ...store, history: undefined }, { dataDir }) };
});

test('with `archive: false`, nothing outlives its object', async () => {
  const persistence = { archive: false };
  const store = await openTestStore({ keepsHistory: isHistoryInStore(persistence) });
  const { allRuns, forgotten } = await openTestHistory(store, { persistence });
  const { metadata } = await endRun(store.runs, await startRun(store.runs, { namespace: 'a', name: 'b' }), 'Failed');
  await store.runs.delete(metadata);
  await allRuns.deleteFilesUnlessKept(metadata);
  expect([forgotten, await store.history.has(metadata.uid)]).toEqual([['b'], false]);
});

test("cluster mode's copy is not replaced, or brought back, by what attach mode reads of the same run", async () => {
  const [{ runs }, client] = [await openTestStore(), openHistoryFile(temporaryFolder())];
  onTestFinished(() => client.close());
  const history = new CopiedHistory(client);
  const run = await endRun(runs, await startRun(runs, { namespace: 'test', name: 'a' }), 'Failed', 1_900_000_012_345);
  const [{ uid }, attached] = [run.metadata, fromArgoWorkflow(toArgoWorkflow(run))];
  await history.put(run, [{ id: 'earlier' }], 'live');
  await history.put(attached, [], 'live');
  expect([(await history.get(uid)).status.finishedMs, await history.retiredNodes(uid)]).toEqual([
    run.status.finishedMs,
    [{ id: 'earlier' }],
  ]);
  await history.delete(uid);
  await history.put(attached, [], 'live');
  expect(await history.get(uid)).toBeUndefined();
});
