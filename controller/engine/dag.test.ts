import { describe, expect, it } from 'vitest';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const dag = (tasks, main = {}) => new Play(workflow({ dag: { tasks }, ...main }));
const task = (name, fields = {}) => ({ name, template: 'work', ...fields });
const DIAMOND = [task('a'), task('b', { depends: 'a' }), task('c', { depends: 'a' }), task('d', { depends: 'b && c' })];

describe('a DAG', () => {
  it('starts each task when its dependencies have succeeded', () => {
    const play = dag(DIAMOND);
    expect(play.liveNames()).toEqual(['a']);
    expect(play.succeed('a').liveNames()).toEqual(['b', 'c']);
    expect(play.succeed('c').liveNames()).toEqual(['b']);
    expect(play.succeed('b').liveNames()).toEqual(['d']);
    expect(play.succeed('d').phase).toBe('Succeeded');
  });

  it("has Argo's ids, edges and progress on the wire", () => {
    const { status } = toArgoWorkflow(dag(DIAMOND).drain().run);
    const byName = Object.fromEntries(Object.values(status.nodes).map((node) => [node.displayName, node]));
    const names = (ids) => ids.map((id) => status.nodes[id].displayName);
    expect(names(byName.wf.children)).toEqual(['a']);
    expect(names(byName.a.children)).toEqual(['b', 'c']);
    expect(names(byName.wf.outboundNodes)).toEqual(['d']);
    expect(byName.d).toMatchObject({ name: 'wf.d', type: 'Pod', boundaryID: 'wf', templateName: 'work' });
    expect(status.progress).toBe('4/4');
  });

  it('omits what depends on a failure, runs independent branches on, and then fails', () => {
    const play = dag([...DIAMOND, task('e', { depends: 'c' })])
      .succeed('a')
      .fail('b')
      .drain();
    expect(play.phases()).toMatchObject({ wf: 'Failed', b: 'Failed', d: 'Omitted', e: 'Succeeded' });
  });

  it('succeeds when a task handles the failure', () => {
    const play = dag([task('a'), task('mend', { depends: 'a.Failed' })])
      .fail('a')
      .drain();
    expect(play.phase).toBe('Succeeded');
  });

  it('tells a tolerated failure from an error', () => {
    const tasks = [task('a', { continueOn: { failed: true } }), task('b', { dependencies: ['a'] })];
    expect(dag(tasks).fail('a').drain().phase).toBe('Succeeded');
    expect(dag(tasks).report('a', { phase: 'Error' }).phases()).toEqual({ wf: 'Error', a: 'Error', b: 'Omitted' });
  });

  it('runs only what its target needs', () => {
    const play = new Play(workflow({ dag: { target: 'b', tasks: DIAMOND } })).drain();
    expect(play.phases()).toEqual({ wf: 'Succeeded', a: 'Succeeded', b: 'Succeeded' });
  });

  it('keeps to its parallelism, and says that it waits for a slot', () => {
    const play = dag([task('a'), task('b'), task('c')], { parallelism: 2 });
    expect(play.liveNames()).toEqual(['a', 'b']);
    expect(play.node('wf').waits).toContainEqual(
      expect.objectContaining({ kind: 'slot', scope: 'template', limit: 2 }),
    );
    expect(play.succeed('b').liveNames()).toEqual(['a', 'c']);
  });

  it('with failFast on its template, starts nothing after a failure and lets the running finish', () => {
    const play = dag([task('a'), task('b'), task('c', { depends: 'b' })], { failFast: true }).fail('a');
    expect(play.phase).toBe('Running');
    expect(play.succeed('b').phases()).toEqual({ wf: 'Failed', a: 'Failed', b: 'Succeeded' });
  });

  it('judges a loop by AnySucceeded and AllFailed', () => {
    const play = dag([
      task('each', { withItems: [1, 2] }),
      task('some', { depends: 'each.AnySucceeded' }),
      task('none', { depends: 'each.AllFailed' }),
    ]);
    expect(play.fail('each(0:1)').drain().phases()).toMatchObject({
      each: 'Failed',
      some: 'Succeeded',
      none: 'Omitted',
    });
  });

  it("holds a task's dependants until its exit hook has ended", () => {
    const play = dag([task('a', { onExit: 'work' }), task('b', { depends: 'a' })]).succeed('a');
    expect(play.liveNames()).toEqual(['a.onExit']);
    expect(play.succeed('a.onExit').liveNames()).toEqual(['b']);
  });

  it("runs a loop's exit hook for each item and then for the whole, unless it reads the item", () => {
    const hooks = (text) => ({
      exit: { template: 'echo', arguments: { parameters: [{ name: 'text', value: text }] } },
    });
    const handlers = (text) =>
      Object.keys(
        dag([task('a', { withItems: [1, 2], hooks: hooks(text) })])
          .drain()
          .phases(),
      ).filter((name) => name.endsWith('onExit'));
    expect(handlers('bye')).toEqual(['a(0:1).onExit', 'a(1:2).onExit', 'a.onExit']);
    expect(handlers('{{item}}')).toEqual(['a(0:1).onExit', 'a(1:2).onExit']);
  });

  it('omits a chain of thousands without running out of stack', () => {
    const chain = Array.from({ length: 3000 }, (_, i) => task(`t${i}`, i > 0 ? { depends: `t${i - 1}` } : {}));
    const play = dag(chain).fail('t0').wait(0);
    expect([play.phase, play.node('t2999').phase]).toEqual(['Failed', 'Omitted']);
  });
});

it.each([
  [{ failed: true }, 'Succeeded'],
  [{ error: true }, 'Failed'],
])('a target that is omitted judges the failure before it by its own continueOn %j', (continueOn, phase) => {
  const tasks = [
    { name: 'a', template: 'work' },
    { name: 'b', template: 'work', dependencies: ['a'], continueOn },
  ];
  expect(new Play(workflow({ dag: { tasks } })).fail('a').phase).toBe(phase);
});
