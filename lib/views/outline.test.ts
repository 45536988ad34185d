import { expect, test } from 'vitest';
import { retry } from '@/controller/engine/actions';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { summarize } from '../model/summary';
import { historyOf } from './attempts';
import { captionOf } from './caption';
import { revealing } from './folds';
import { Outline } from './outline';
import { progressOf } from './progress';
import { matchingIds, rowsOf } from './rows';

const work = (name, more = {}) => ({ name, template: 'work', ...more });
const loop = (count) => workflow({ steps: [[work('each', { withSequence: { count } })]] });

function lines(play: Play, folds = new Map(), filter = { text: '', hideSucceeded: false }) {
  const outline = new Outline(play.run);
  return rowsOf(outline, folds, matchingIds(outline, filter)).map(
    ({ item, depth, label }) => `${'  '.repeat(depth)}${label}: ${outline.status(item).label}`,
  );
}

test('steps are there before they start, inside nested templates too, under the ids that they get', () => {
  const inner = { name: 'inner', dag: { tasks: [work('x'), work('y', { depends: 'x' })] } };
  const steps = [[work('a')], [{ name: 'b', template: 'inner' }, work('c', { withItems: ['eu', 2] })]];
  const play = new Play(workflow({ steps }, [inner], { onExit: 'work' })).report('a');
  const ids = () => [...new Outline(play.run).all()].map(({ id }) => id);

  expect(lines(play)).toEqual([
    'wf: Running',
    '  a: Running',
    '  b: Not started',
    '    x: Not started',
    '    y: Not started',
    '  c: Not started',
    '    c(0:eu): Not started',
    '    c(1:2): Not started',
    'work: Not started',
  ]);
  const planned = ids();
  play.drain();
  expect(ids()).toEqual(planned);
  expect(lines(play).filter((line) => !line.endsWith('Succeeded'))).toEqual([]);
});

test('steps that a failure kept from starting read as not run', () => {
  const play = new Play(workflow({ steps: [[work('a')], [work('b')]] })).fail('a');
  expect(lines(play)).toEqual(['wf: Failed', '  a: Failed', '  b: Not run']);
});

test('a large loop is folded, and its failures show through', () => {
  const play = new Play(loop(40)).fail('each(7:7)').fail('each(31:31)').succeed('each(0:0)');
  expect(lines(play)).toEqual(['wf: Running', '  each: Running', '    each(7:7): Failed', '    each(31:31): Failed']);
  const outline = new Outline(play.run);
  expect(captionOf(outline, outline.find(play.node('each').id)!, { nowMs: 0 })).toBe('2 failed · 37 active · 1 done');
});

test('folding the whole run still shows a deep failure, with its path', () => {
  const inner = { name: 'inner', steps: [[work('x')]] };
  const play = new Play(workflow({ steps: [[{ name: 'b', template: 'inner' }]] }, [inner])).fail('x');
  expect(lines(play, new Map([['wf', false]]))).toEqual(['wf: Failed', '  b › x: Failed']);
});

test('items that parallelism holds back are counted', () => {
  const play = new Play(workflow({ parallelism: 2, steps: [[work('each', { withSequence: { count: 30 } })]] }));
  const outline = new Outline(play.run);
  const folds = revealing(new Map(), outline.find(play.node('each(1:1)').id)!);
  expect(lines(play, folds).at(-1)).toBe('    28 more items: Not started');
});

test('recursion that has not started is not unrolled', () => {
  const play = new Play(workflow({ steps: [[work('a')], [{ name: 'again', template: 'main' }]] }));
  expect([...new Outline(play.run).all()].map(({ label }) => label)).toEqual(['wf', 'a', 'again']);
});

test('attempts nest under their step once there are two, and a mended failure is none', () => {
  const flaky = leaf('flaky', { retryStrategy: { limit: 2 } });
  const play = new Play(workflow({ steps: [[{ name: 'a', template: 'flaky' }]] }, [flaky])).report('a(0)');
  expect(lines(play)).toEqual(['wf: Running', '  a: Running']);
  play.fail('a(0)').succeed('a(1)');
  expect(lines(play).slice(1)).toEqual(['  a: Succeeded', '    Attempt 1: Failed', '    Attempt 2: Succeeded']);
  expect(lines(play, new Map([['wf', false]]))).toEqual(['wf: Succeeded']);
});

test('the attempts of a step include those from before a retry of the run', () => {
  const play = new Play(workflow({ steps: [[work('a')]] })).fail('a');
  const { retired } = retry(play.run, {}, play.nowMs);
  play.act((run, nowMs) => retry(run, {}, nowMs)).succeed('a');
  const tries = historyOf(play.run.nodes, retired, new Outline(play.run).find(play.node('a').id)!);
  expect(tries.map(({ epoch, phase }) => [epoch, phase])).toEqual([
    [0, 'Failed'],
    [1, 'Succeeded'],
  ]);
});

test('a filter opens what holds a match, and hides the rest', () => {
  const play = new Play(loop(20)).drain(({ nodeName }) =>
    nodeName.endsWith('(3:3)') ? { phase: 'Failed' } : undefined,
  );
  expect(lines(play, new Map(), { text: 'EACH(17', hideSucceeded: false }).slice(2)).toEqual([
    '    each(17:17): Succeeded',
  ]);
  expect(lines(play, new Map(), { text: '', hideSucceeded: true }).slice(2)).toEqual(['    each(3:3): Failed']);
});

test('reported progress gives a rate and the time left, and counts towards the template', () => {
  const play = new Play(workflow({ steps: [[work('a')], [work('b')]] }));
  play.report('a', { runningMs: play.nowMs }).wait(20_000);
  play.report('a', { runningMs: play.nowMs - 20_000, progress: { done: 40, total: 100 } });
  const outline = new Outline(play.run);
  expect(captionOf(outline, outline.find(play.node('a').id)!, play)).toBe('40/100 · 2.0/s · ~30s left');
  expect(progressOf(play.run.nodes, play.node('wf')).fraction).toBeCloseTo(0.2);
});

test('a spec with a cycle or a broken depends can still be outlined', () => {
  const play = new Play(workflow({ dag: { tasks: [work('a', { depends: 'b &&' }), work('b', { depends: 'b' })] } }));
  expect([...new Outline(play.run).all()].map(({ label }) => label)).toEqual(['wf', 'a', 'b']);
});

test('a step that failed, and those omitted after it, do not fill the run’s bar', () => {
  const tasks = [work('a'), work('b', { depends: 'a' }), work('c', { depends: 'b' })];
  const play = new Play(workflow({ dag: { tasks } }, [], { onExit: 'work' })).succeed('a');
  expect(summarize(play.run).work).toEqual({ done: 1, total: 4 });
  expect(summarize(play.fail('b').drain().run).work).toEqual({ done: 2, total: 4 });
});

test('a template in which every step waits is not shown as running', () => {
  const play = new Play(workflow({ steps: [[{ name: 'ask', template: 'gate' }]] }, [{ name: 'gate', suspend: {} }]));
  expect(lines(play)).toEqual(['wf: Waiting', '  ask: Needs approval']);
});

test('two steps that are half done move the bar by one step, and count as none', () => {
  const play = new Play(workflow({ steps: [[work('a'), work('b')]] }));
  for (const name of ['a', 'b']) play.report(name, { progress: { done: 1, total: 2 } });
  expect(progressOf(play.run.nodes, play.node('wf'))).toEqual({ fraction: 0.5, count: { done: 0, total: 2 } });
});

test('a step whose name has a tag is shown once, under the name that it got', () => {
  const play = new Play(
    workflow({ dag: { tasks: [work('a-{{workflow.name}}'), work('b', { depends: 'a-{{workflow.name}}' })] } }),
  );
  const [, first, second] = [...new Outline(play.run).all()];
  expect([first.label, first.node.phase, second.after]).toEqual(['a-wf', 'Pending', [first.id]]);
});
