import { describe, expect, test } from 'vitest';
import { everyRun } from '@/controller/ports/paging';
import type { RunStore } from '@/controller/ports/store';
import { LABEL } from '@/lib/model/labels';
import { isHistorical, type Run } from '@/lib/model/run';
import { countRunsBy, listRuns } from '@/lib/model/run-filter';
import { FACETS, type RunFilter, type RunQuery, SORT_KEYS } from '@/lib/model/run-query';
import { summarize } from '@/lib/model/summary';
import type { TestHistory } from '../../stores/history';
import { endRun, nodePatch, SAMPLE_SPEC, startRun, taskNode } from '../../stores/samples';
import { eventually } from '../../stores/subject';

export interface HistorySubject {
  readonly runs: RunStore;
  /** May be called again once the history has been closed, as after a restart. */
  readonly open: () => Promise<TestHistory>;
}

const KEY = { namespace: 'test', name: 'run' };

const FILTERS: readonly RunFilter[] = [
  ...['size>9', 'size<10', 'size', 'size=', 'size notin (1,x)'].map((labelSelector) => ({ labelSelector })),
  ...['ÄRGER', '100%', "it's ?", '_', 'run-1 absent'].map((text) => ({ text })),
  { parameters: { note: "Ärger: it's 100%?\n" } },
  { namespaces: ['other'] },
  { namePrefix: 'run-1', phases: ['Failed'], createdAfterMs: 1, finishedBeforeMs: 4e12 },
];

async function ended(runs: RunStore, name = KEY.name): Promise<Run> {
  return endRun(runs, await startRun(runs, { ...KEY, name, labels: { team: name } }), 'Succeeded');
}

/** What a history must do, wherever it is kept. */
export function describeHistoryContract(where: string, make: () => Promise<HistorySubject>): void {
  describe(`the history in ${where}`, () => {
    test('keeps a run whole after its object has gone, and frees its name', async () => {
      const { runs, open } = await make();
      const { allRuns } = await open();
      const retired = taskNode('run', 'b', 1);
      const run = await endRun(runs, await runs.write(nodePatch(await startRun(runs, KEY), [], [retired])), 'Failed');
      await eventually(async () => expect(await allRuns.history.has(run.metadata.uid)).toBe(true));
      await runs.delete(KEY);
      const kept = await eventually(async () => (await allRuns.get(KEY)) ?? Promise.reject(new Error('not kept')));
      expect([isHistorical(kept), kept.status, kept.spec]).toEqual([true, run.status, run.spec]);
      expect([...kept.nodes.descendants('')]).toEqual([...run.nodes.descendants('')]);
      expect(await allRuns.retiredNodes(KEY)).toEqual([retired]);

      const replacement = await startRun(runs, KEY);
      expect(await allRuns.get(KEY)).toBe(replacement);
      expect((await allRuns.list({ limit: 9 })).runs.map(({ historical }) => historical)).toEqual([undefined, true]);
      expect(await allRuns.count({})).toMatchObject({ Running: 1, Failed: 1 });
    });

    test('keeps a run that is deleted the moment it ends, but none that never ended', async () => {
      const { runs, open } = await make();
      const { allRuns, forgotten } = await open();
      const events: string[] = [];
      const [done, unfinished] = [await ended(runs), await startRun(runs, { ...KEY, name: 'open' })];
      allRuns.watch(({ type, run }) => events.push(`${run.metadata.name} ${type}`));
      await Promise.all([runs.delete(done.metadata), runs.delete(unfinished.metadata)]);
      for (const { metadata } of [done, unfinished]) await allRuns.deleteFilesUnlessKept(metadata);
      expect(forgotten).toEqual(['open']);
      await eventually(() => expect(events).toEqual(['run changed', 'open deleted']));
      await eventually(async () => expect((await allRuns.list({ limit: 9 })).runs).toMatchObject([{ name: 'run' }]));
    });

    test('catches up with what happened while it was closed', async () => {
      const { runs, open } = await make();
      const first = await open();
      const { metadata } = await ended(runs, 'before');
      await eventually(async () => expect(await first.allRuns.history.has(metadata.uid)).toBe(true));
      await first.close();
      await runs.delete(metadata);
      await ended(runs, 'meanwhile');
      const { history } = (await open()).allRuns;
      const expected = [{ name: 'meanwhile' }, { name: 'before', historical: true }];
      await eventually(async () => expect((await history.list({ limit: 9 })).runs).toMatchObject(expected));
      expect(Object.fromEntries(await history.countBy('label', {}))).toMatchObject({
        'team=before': 1,
        'team=meanwhile': 1,
        [`${LABEL.phase}=Succeeded`]: 2,
      });
    });

    test('lets go of a run for good, with its files, before or after its object', async () => {
      const { runs, open } = await make();
      const { allRuns, forgotten } = await open();
      const [gone, live] = [(await ended(runs, 'gone')).metadata, (await ended(runs, 'live')).metadata];
      await runs.delete(gone);
      await eventually(async () => expect((await allRuns.history.count({ historical: true })).Succeeded).toBe(1));
      await eventually(async () => expect(await allRuns.history.has(live.uid)).toBe(true));
      await allRuns.unarchive(gone);
      await allRuns.unarchive(live);
      expect([forgotten, (await allRuns.get(live))?.metadata.uid]).toEqual([['gone'], live.uid]);
      await runs.delete(live);
      await allRuns.deleteFilesUnlessKept(live);
      expect([forgotten, await allRuns.list({ limit: 9 })]).toEqual([['gone', 'live'], { runs: [] }]);
    });

    test('answers filters as `runMatcher` does, and pages through live and historical runs as one list', async () => {
      const { runs, open } = await make();
      const { allRuns } = await open();
      const all: Run[] = [];
      for (const [index, size] of ['1', '10', 'x', '', '09', undefined].entries()) {
        const parameters = [{ name: 'note', value: index % 3 ? 'calm' : "Ärger: it's 100%?\n" }];
        const metadata = { ...KEY, name: `run-${index}`, labels: size === undefined ? undefined : { size } };
        all.push(
          await endRun(runs, await startRun(runs, metadata, { ...SAMPLE_SPEC, arguments: { parameters } }), 'Failed'),
        );
        if (index % 2) await runs.delete(metadata);
      }
      await eventually(async () => expect((await allRuns.history.count({ historical: false })).Failed).toBe(3));
      await eventually(async () => expect((await allRuns.count({})).Failed).toBe(6));
      const byTwos = { list: (query: RunFilter) => allRuns.list({ ...query, limit: 2 }) };
      for (const facet of FACETS)
        expect(await allRuns.countBy(facet, {}), facet).toEqual(countRunsBy(all.map(summarize), facet, {}));
      const orders = SORT_KEYS.flatMap((by) => [true, false].map((descending) => ({ order: { by, descending } })));
      for (const filter of [{}, ...FILTERS, ...orders] as Omit<RunQuery, 'limit'>[]) {
        const expected = listRuns(all.map(summarize), { ...filter, limit: 9 }).runs.map(({ name }) => name);
        const paged: string[] = [];
        for await (const { name } of everyRun(byTwos, filter)) paged.push(name);
        const archived = (await allRuns.history.list({ ...filter, limit: 9 })).runs.map(({ name }) => name);
        expect([paged, archived], JSON.stringify(filter)).toEqual([expected, expected]);
      }
    });
  });
}
