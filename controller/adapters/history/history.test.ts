import { expect, test } from 'vitest';
import { describeHistoryContract } from '@/testing/contracts/store/history';
import { temporaryFolder } from '@/testing/folder';
import { openTestHistory } from '@/testing/stores/history';
import { endRun, startRun } from '@/testing/stores/samples';
import { openTestStore } from '@/testing/stores/sqlite';
import { isHistoryInStore } from './index';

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
