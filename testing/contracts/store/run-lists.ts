import { describe, expect, test } from 'vitest';
import { LABEL } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { sortRuns } from '@/lib/model/run-order';
import type { Facet, RunFilter, RunOrder } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { endRun, SAMPLE_SPEC, SAMPLE_START_MS, startRun } from '../../stores/samples';
import { expectFailure, type Subject } from '../../stores/subject';

const FILTERS: readonly (readonly [RunFilter, readonly string[]])[] = [
  [{}, ['build-1', 'build-2', 'deploy']],
  [{ namespaces: [] }, []],
  [{ phases: ['Failed', 'Running'] }, ['build-2', 'deploy']],
  [{ name: 'build' }, []],
  [{ name: 'deploy' }, ['deploy']],
  [{ namePrefix: 'build' }, ['build-1', 'build-2']],
  [{ labelSelector: 'team=a' }, ['build-1']],
  [{ labelSelector: 'team notin (a)' }, ['build-2', 'deploy']],
  [{ labelSelector: '!team' }, ['deploy']],
  [{ labelSelector: `${LABEL.completed}=true,${LABEL.phase}!=Failed` }, ['build-1']],
  [{ templates: ['release', 'other'] }, ['deploy']],
  [{ templates: ['namespaced/release'] }, ['deploy']],
  [{ templates: ['cluster/release'] }, []],
  [{ activeAfterMs: SAMPLE_START_MS + 1 }, ['deploy']],
  [{ duration: { overMs: 5000, nowMs: SAMPLE_START_MS + 6000 } }, ['deploy']],
  [{ duration: { underMs: 5000, nowMs: SAMPLE_START_MS + 6000 } }, ['build-1', 'build-2']],
  [{ parameters: { region: 'North Sea' } }, ['build-2']],
  [{ parameters: { region: 'North' } }, []],
  [{ text: 'SEA uild' }, ['build-2']],
  [{ createdBeforeMs: 1 }, []],
  [{ createdAfterMs: -1, createdBeforeMs: 1e15 }, ['build-1', 'build-2', 'deploy']],
  [{ finishedBeforeMs: SAMPLE_START_MS + 1 }, ['build-1', 'build-2']],
  [{ expiresBeforeMs: SAMPLE_START_MS + 60_001 }, ['build-2']],
];

async function fill({ store: { runs }, namespace }: Subject): Promise<void> {
  const regional: WorkflowSpec = {
    ...SAMPLE_SPEC,
    arguments: { parameters: [{ name: 'region', value: 'North Sea' }] },
    ttlStrategy: { secondsAfterFailure: 60 },
  };
  await endRun(runs, await startRun(runs, { namespace, name: 'build-1', labels: { team: 'a' } }), 'Succeeded');
  await endRun(runs, await startRun(runs, { namespace, name: 'build-2', labels: { team: 'ab' } }, regional), 'Failed');
  await startRun(runs, { namespace, name: 'deploy' }, { workflowTemplateRef: { name: 'release' } });
}

export function describeRunLists(subject: () => Subject): void {
  describe('lists of runs', () => {
    test('each filter narrows the list and the counts alike', async () => {
      const { store, namespace } = subject();
      await fill(subject());
      for (const [narrowing, names] of FILTERS) {
        const filter = { namespaces: [namespace], ...narrowing };
        const { runs } = await store.runs.list({ ...filter, limit: 10 });
        const total = Object.values(await store.runs.count(filter)).reduce((sum, count) => sum + count);
        expect([runs.map(({ name }) => name).sort(), total], JSON.stringify(narrowing)).toEqual([names, names.length]);
      }
      const counts = await store.runs.count({ namespaces: [namespace] });
      expect(counts).toEqual({ Pending: 0, Running: 1, Succeeded: 1, Failed: 1, Error: 0 });
    });

    test('pages hold each run once, newest first', async () => {
      const { store, namespace } = subject();
      await fill(subject());
      const query = { namespaces: [namespace], limit: 2 };
      const first = await store.runs.list(query);
      const second = await store.runs.list({ ...query, cursor: first.next });
      const all: RunSummary[] = [...first.runs, ...second.runs];
      expect([first.runs.length, new Set(all.map(({ uid }) => uid)).size, second.next]).toEqual([2, 3, undefined]);
      expect(all).toEqual(sortRuns(all));
    });

    test('a sorted list is paged in its order, and values are counted', async () => {
      const { store, namespace } = subject();
      await fill(subject());
      const namesBy = async (by: RunOrder['by'], descending: boolean): Promise<string[]> => {
        const query = { namespaces: [namespace], limit: 2, order: { by, descending } };
        const first = await store.runs.list(query);
        const second = await store.runs.list({ ...query, cursor: first.next });
        return [...first.runs, ...second.runs].map(({ name }) => name);
      };
      expect(await namesBy('name', false)).toEqual(['build-1', 'build-2', 'deploy']);
      expect(await namesBy('status', true)).toEqual(['build-1', 'deploy', 'build-2']);
      expect((await namesBy('duration', true))[0]).toBe('deploy');
      const counted = async (facet: Facet): Promise<object> =>
        Object.fromEntries(await store.runs.countBy(facet, { namespaces: [namespace] }));
      expect(await counted('namespace')).toEqual({ [namespace]: 3 });
      expect(await counted('template')).toEqual({ 'namespaced/release': 1 });
      expect(await counted('parameter')).toEqual({ 'region=North Sea': 1 });
      expect(await counted('label')).toMatchObject({ 'team=a': 1, 'team=ab': 1 });
    });

    test('a malformed selector or cursor is refused', async () => {
      const { runs } = subject().store;
      await expectFailure(runs.list({ limit: 1, labelSelector: 'a in b' }), 'Invalid');
      await expectFailure(runs.list({ limit: 1, cursor: 'nonsense' }), 'Invalid');
    });
  });
}
