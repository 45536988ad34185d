import { describe, expect, it } from 'vitest';
import { terminate } from '@/controller/engine/actions';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Bench } from '@/testing/workflow-controller';
import { changeRun } from '../change-run';

const mutexes = (...names) => ({ mutexes: names.map((name) => ({ name })) });
const guarded = (synchronization, spec = {}) => workflow(leaf('main'), [], { synchronization, ...spec });
const names = (bench) => bench.started.map(({ nodeName }) => nodeName);
const DONE = { phase: 'Succeeded' };

describe('a mutex', () => {
  it('goes to the highest priority and then to the oldest, also across a restart', async () => {
    const bench = new Bench();
    for (const [name, priority] of [
      ['holder', 0],
      ['old', 0],
      ['young', 0],
      ['urgent', 5],
    ]) {
      await bench.submit(name, guarded(mutexes('m'), { priority }));
    }
    await bench.restart();
    const [{ holders, queue }] = bench.controller.insight.locks();
    expect([holders, queue].map((parties) => parties.map((party) => party.workflow))).toEqual([
      ['holder'],
      ['urgent', 'old', 'young'],
    ]);
    expect(bench.run('old').status).toMatchObject({ phase: 'Pending', waits: [{ kind: 'lock' }] });

    for (const name of ['holder', 'urgent', 'old']) await bench.report(name, DONE);
    expect(names(bench)).toEqual(['holder', 'urgent', 'old', 'young']);
    expect(bench.run('young').status.pastWaits).toMatchObject([{ kind: 'lock' }]);
  });

  it('is freed when its holder is terminated or deleted', async () => {
    const bench = new Bench();
    for (const name of ['a', 'b', 'c']) await bench.submit(name, guarded(mutexes('m')));
    await changeRun(bench.store.runs, bench.run('a').metadata, terminate);
    await bench.pass();
    await bench.store.runs.delete(bench.run('b').metadata);
    await bench.pass();
    expect(names(bench)).toEqual(['a', 'b', 'c']);
  });

  it('is taken with the others that a run needs, or not at all, and is kept for the first in line', async () => {
    const bench = new Bench();
    await bench.submit('first', guarded(mutexes('x')));
    await bench.submit('both', guarded(mutexes('x', 'y')));
    await bench.submit('last', guarded(mutexes('y')));
    expect(bench.controller.insight.locks().map(({ holders }) => holders.length)).toEqual([1, 0]);
    await bench.report('first', DONE);
    expect(names(bench)).toEqual(['first', 'both']);
  });
});

describe('a semaphore', () => {
  const semaphores = [{ configMapKeyRef: { name: 'sizes', key: 'gpu' } }];
  const sizes = (gpu) => ({ metadata: { namespace: 'default', name: 'sizes' }, data: { gpu } });
  const loop = workflow({ steps: [[{ name: 'each', template: 'gpu', withSequence: { count: 4 } }]] }, [
    leaf('gpu', { synchronization: { semaphores } }),
  ]);

  it('admits as many steps as its ConfigMap says, and follows an edit at once', async () => {
    const bench = new Bench();
    await bench.store.objects.create(CONFIG_MAP, sizes('2'));
    await bench.submit('wf', loop);
    expect(names(bench)).toEqual(['wf[0].each(0:0)', 'wf[0].each(1:1)']);
    await bench.store.objects.update(CONFIG_MAP, sizes('3'));
    await bench.pass();
    expect(bench.started).toHaveLength(3);
  });

  it('with no size ends its step in Error, and names what is missing', async () => {
    const bench = new Bench();
    await bench.submit('wf', loop);
    expect(bench.run('wf').status.phase).toBe('Failed');
    expect(bench.run('wf').nodes.named('wf[0].each(0:0)').message).toMatch(/key 'gpu' of the ConfigMap 'sizes'/);
  });
});

describe("the controller's parallelism", () => {
  it('lets a run pass one that its namespace holds back', async () => {
    const bench = new Bench({ parallelism: 2, namespaceParallelism: 1 });
    for (const [name, namespace] of [
      ['a1', 'a'],
      ['a2', 'a'],
      ['b1', 'b'],
      ['c1', 'c'],
    ])
      await bench.submit(name, guarded(undefined), namespace);
    expect(names(bench)).toEqual(['a1', 'b1']);
    await bench.report('b1', DONE);
    expect(names(bench)).toEqual(['a1', 'b1', 'c1']);
  });

  const lockedStep = workflow({ steps: [[{ name: 'a', template: 'work' }], [{ name: 'b', template: 'locked' }]] }, [
    leaf('locked', { synchronization: mutexes('m') }),
  ]);

  it('keeps no mutex for a run that it holds back, since the run in its way may need that mutex', async () => {
    const bench = new Bench({ parallelism: 1 });
    await bench.submit('running', lockedStep);
    await bench.submit('urgent', guarded(mutexes('m'), { priority: 5 }));
    await bench.report('running[0].a', DONE);
    await bench.report('running[1].b', DONE);
    expect(names(bench)).toEqual(['running[0].a', 'running[1].b', 'urgent']);
  });

  it('passes a kept mutex on when the last place is taken', async () => {
    const bench = new Bench({ parallelism: 3 });
    await bench.submit('holder', guarded(mutexes('other')));
    await bench.submit('urgent', guarded(mutexes('m', 'other'), { priority: 5 }));
    await bench.submit('running', lockedStep);
    await bench.report('running[0].a', DONE);
    expect(names(bench)).toEqual(['holder', 'running[0].a']);
    await bench.submit('third', guarded(undefined));
    expect(names(bench).slice(2).sort()).toEqual(['running[1].b', 'third']);
  });
});
