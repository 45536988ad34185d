import { expect, test } from 'vitest';
import { planningRetry, suspend, terminate } from '@/controller/engine/actions';
import { atOnce } from '@/lib/base/work';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { disabledReasonFor } from './actions';
import { compareRuns } from './comparison';
import { estimateFrom, usualMs } from './estimates';
import { Outline } from './outline';
import { retryMarks } from './retry-preview';
import { criticalPath, formatOffset, segmentsOf, ticksOf, zoomed } from './timeline';
import { explaining } from './why';

const work = (name, more = {}) => ({ name, template: 'work', ...more });
const why = (play: Play) => atOnce(explaining(play.run, { nowMs: play.nowMs, locks: [] }));
const said = (play: Play) => why(play).waits.map(({ step, text }) => `${step ?? 'run'}: ${text}`);
const flaky = leaf('flaky', { retryStrategy: { limit: 5, backoff: { duration: '60s' } } });

test('equal failures are grouped, the largest group first, each step with its path', () => {
  const item = { name: 'item', steps: [[work('load')]] };
  const play = new Play(
    workflow({ steps: [[{ name: 'each', template: 'item', withItems: ['a', 'b', 'c', 'd'] }]] }, [item]),
  );
  const load = (name) => `wf[0].each(${name})[0].load`;
  play.fail(load('0:a'), 9).fail(load('1:b'), 2).fail(load('3:d'), 2).drain();
  expect(why(play).failures.map(({ text, steps }) => [text, steps.map(({ step }) => step)])).toEqual([
    ['Exit code 2', ['each(1:b) › load', 'each(3:d) › load']],
    ['Exit code 9', ['each(0:a) › load']],
  ]);
});

test('steps that a terminate ended are no failures', () => {
  const play = new Play(workflow({ steps: [[work('a'), work('b')]] })).act(terminate);
  expect(why(play)).toMatchObject({ status: 'Terminated', failures: [], waits: [] });
});

test('what needs a person comes first, then other waits, then what is at work', () => {
  const gate = { name: 'gate', suspend: {} };
  const steps = [[work('a'), { name: 'b', template: 'flaky' }, { name: 'c', template: 'gate' }]];
  const play = new Play(workflow({ steps }, [flaky, gate])).report('a').fail('b(0)').wait(20_000);
  expect(said(play)).toEqual(['c: Needs approval, waiting 20s', 'b: Retry 1 of 5 in 40s', 'a: Running for 20s']);
  expect(why(play).failures).toEqual([]);
});

test('a suspended run says so once', () => {
  const play = new Play(workflow({ steps: [[work('a')], [work('b')]] })).act(suspend).succeed('a');
  expect(said(play)).toEqual(['run: Suspended for 0s: nothing new starts until it is resumed']);
});

test('the timeline keeps each attempt and the wait between them', () => {
  const play = new Play(workflow({ steps: [[{ name: 'a', template: 'flaky' }]] }, [flaky]));
  const startMs = play.nowMs;
  play.wait(5000).fail('a(0)').wait(62_000).succeed('a(1)');
  const segments = segmentsOf(play.run.nodes, [], play.node('a'), play.nowMs);
  expect(segments.map((each) => [each.label, each.startMs - startMs, each.endMs - startMs])).toEqual([
    ['Attempt 1: Failed', 0, 5000],
    ['Attempt 2: Succeeded', 65_000, 67_000],
    ['Backing off before retry 1 of 5', 5000, 65_000],
  ]);
});

test('a loop whose items queue is at work in the timeline', () => {
  const play = new Play(workflow({ steps: [[work('each', { withItems: [1, 2] })]], parallelism: 1 }));
  play.wait(4000).succeed('each(0:1)').wait(5000).succeed('each(1:2)');
  const { nodes } = play.run;
  const loop = nodes.get(play.node('each(0:1)').parentId);
  expect(loop.pastWaits).toMatchObject([{ kind: 'slot' }]);
  expect(segmentsOf(nodes, [], loop, play.nowMs)).toMatchObject([{ kind: 'work' }]);
});

test('the critical path runs through what was waited for longest', () => {
  const tasks = [work('quick'), work('slow'), work('aside'), work('end', { depends: 'quick && slow' })];
  const play = new Play(workflow({ dag: { tasks } }));
  for (const name of ['quick', 'slow', 'aside', 'end']) play.wait(1000).succeed(name);
  expect(play.run.nodes.pick(criticalPath(new Outline(play.run))).map(({ displayName }) => displayName)).toEqual([
    'wf',
    'end',
    'slow',
  ]);
});

test('ticks are round, and zooming stays within the run', () => {
  const whole = { startMs: 1000, endMs: 96_000 };
  expect(ticksOf(whole, 1000, 4)).toEqual([0, 30_000, 60_000, 90_000]);
  expect([0, 1200, 3_605_000].map(formatOffset)).toEqual(['0s', '1.2s', '1h 5s']);
  expect(zoomed(whole, whole, 5, 1)).toEqual({ startMs: 77_000, endMs: 96_000 });
  expect(zoomed({ startMs: 77_000, endMs: 96_000 }, whole, 0.01, 0.5)).toEqual(whole);
});

test('estimates are medians, shared by the items of a loop', () => {
  const runs = [1000, 9000, 2000].map(
    (ms) => new Play(workflow({ steps: [[work('each', { withItems: ['a'] })]] })).wait(ms).drain().run,
  );
  const estimates = estimateFrom(runs);
  expect([estimates?.runMs, usualMs(estimates, 'other', 'other[0].each(4:z)(1)')]).toEqual([2000, 2000]);
});

test('a comparison lists what differs, and counts the rest', async () => {
  const run = (text, slowMs) => {
    const say = {
      name: 'say',
      template: 'echo',
      arguments: { parameters: [{ name: 'text', value: '{{workflow.parameters.text}}' }] },
    };
    const spec = { arguments: { parameters: [{ name: 'text', value: text }] } };
    const play = new Play(workflow({ steps: [[say], [work('same')], [work('slow')]] }, [], spec));
    return play
      .succeed('say', { parameters: [{ name: 'out', value: `${text}!` }] })
      .succeed('same')
      .wait(slowMs)
      .drain().run;
  };
  expect(await compareRuns(run('eu', 1000), run('us', 9000))).toMatchObject({
    parameters: [{ name: 'text', before: 'eu', after: 'us' }],
    steps: [
      {
        label: 'say',
        inputs: [{ name: 'text', after: 'us' }],
        outputs: [{ name: 'out', before: 'eu!', after: 'us!' }],
      },
      { label: 'slow', before: { durationMs: 1000 }, after: { durationMs: 9000 } },
    ],
    sameSteps: 1,
  });
});

test('a retry marks what runs again, and what follows though it never had a node', () => {
  const play = new Play(workflow({ steps: [[work('a')], [work('b')], [work('c')]] })).succeed('a').fail('b');
  const outline = new Outline(play.run);
  const marks = retryMarks(outline, { ...atOnce(planningRetry(play.run, {})), kept: 1 });
  expect([...outline.all()].map(({ id }) => marks.get(id))).toEqual(['rerun', undefined, 'rerun', 'follow']);
});

test('an action that cannot work says why', () => {
  const { run } = new Play(workflow({ steps: [[work('a')]] }));
  const rights = { create: false, update: true, delete: true };
  expect(
    (['terminate', 'retry', 'resume', 'resubmit'] as const).map((action) => disabledReasonFor(action, run, rights)),
  ).toEqual([undefined, 'The run has not ended', 'Nothing is suspended', 'You may not create runs in default']);
});

test('the critical path leads through the steps as well as the exit handler', () => {
  const play = new Play(workflow({ steps: [[work('short'), work('long')]] }, [], { onExit: 'work' }));
  play.wait(1000).succeed('short').wait(9000).succeed('long').wait(1000).drain();
  const outline = new Outline(play.run);
  expect([...criticalPath(outline)].map((id) => outline.find(id)?.label)).toEqual(['wf', 'long', 'work']);
});
