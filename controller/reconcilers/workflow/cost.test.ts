// Cost follows the change: it is counted here, never timed.
import { describe, expect, it } from 'vitest';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { openTestStore } from '@/testing/stores/sqlite';

const NODES = 20_000;
const pair = { name: 'pair', steps: [[{ name: 'first', template: 'work' }], [{ name: 'second', template: 'work' }]] };
const loop = (template, count) => ({ name: 'each', template, withSequence: { count } });
const tasks = Array.from({ length: NODES }, (_, i) => ({ name: `t${i}`, template: 'work' }));

describe.each([
  ['a loop held back by parallelism', { parallelism: NODES, steps: [[loop('work', NODES + 10)]] }],
  ['a loop of multi-step items', { dag: { tasks: [loop('pair', Math.ceil(NODES / 3))] } }],
  [
    'a wide DAG with a join',
    { dag: { tasks: [...tasks, { name: 'join', template: 'work', dependencies: tasks.map(({ name }) => name) }] } },
  ],
])('when one step of 20,000 nodes ends, in %s', (_, main) => {
  it('a few nodes are visited and a few rows written', async () => {
    const play = new Play(workflow(main, [pair])).wait(0);
    expect(play.run.nodes.size).toBeGreaterThanOrEqual(NODES);
    const store = await openTestStore();
    const { metadata, ...rest } = play.run;
    play.run = await store.runs.create({
      ...rest,
      metadata: { name: metadata.name, namespace: metadata.namespace, labels: metadata.labels },
    });
    const { attempt } = play.started[1234];

    const rowsBefore = store.rowsWritten();
    const report = { attempt: { ...attempt, run: play.run.metadata }, phase: 'Succeeded', exists: true };
    const { patch, visited } = play.decide([{ kind: 'report', report }]);
    await store.runs.write(patch);

    expect(patch.after.nodes.get(attempt.nodeId).phase).toBe('Succeeded');
    expect(visited).toBeLessThanOrEqual(10);
    expect(patch.changedIds.length).toBeLessThanOrEqual(4);
    expect(store.rowsWritten() - rowsBefore).toBeLessThanOrEqual(10);
  });
});
