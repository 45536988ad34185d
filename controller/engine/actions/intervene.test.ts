import { expect, test } from 'vitest';
import { retryCount } from '@/lib/model/run';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { intervene, terminate } from '.';

const work = (name, more = {}) => ({ name, template: 'work', ...more });
const echo = (name, text, more = {}) => ({
  name,
  template: 'echo',
  arguments: { parameters: [{ name: 'text', value: text }] },
  ...more,
});
const act = (play, options) =>
  play.act(
    (run, atMs) => play.withReferences((context) => intervene(run, options, { by: 'ana', atMs }, context)).result.patch,
  );
const DAG = workflow({
  dag: { tasks: [echo('a', 'x'), work('aside'), echo('b', '{{tasks.a.outputs.parameters.out}}', { depends: 'a' })] },
});
const SKIP_A = { skip: [{ step: 'a', outputs: { out: 'by hand' } }] };

test('a hung step is stopped, and what follows it starts with the given outputs once it has', () => {
  const play = new Play(DAG).report('a');
  play.obedient = false;
  expect(act(play, SKIP_A).liveNames()).toEqual(['a', 'aside']);
  expect(play.last.effects).toContainEqual({ kind: 'stop', attempt: play.stepOf('a').attempt });
  play.report('a', { phase: 'Failed', outputs: { exitCode: '143', parameters: [{ name: 'out', value: 'half' }] } });
  expect(play.liveNames()).toEqual(['aside', 'b']);
  expect(play.node('b').inputs.parameters).toMatchObject([{ value: 'by hand' }]);
  expect(play.drain().phase).toBe('Succeeded');
  expect(play.node('a')).toMatchObject({ message: 'Skipped by ana', interventions: [{ action: 'skip', by: 'ana' }] });
});

test('a failed step is skipped while others run, and what was omitted for it runs', () => {
  const play = new Play(DAG).fail('a');
  expect(play.phases().b).toBe('Omitted');
  expect(act(play, SKIP_A).liveNames()).toEqual(['aside', 'b']);
  expect([play.drain().phase, retryCount(play.run.status)]).toEqual(['Succeeded', 0]);
});

test('the templates that failed with it go on', () => {
  const inner = { name: 'inner', steps: [[work('a')], [work('b')]] };
  const tasks = [{ name: 'inner', template: 'inner' }, work('aside'), work('c', { depends: 'inner' })];
  const play = act(new Play(workflow({ dag: { tasks } }, [inner])).fail('a'), { skip: [{ step: 'a' }] });
  expect(play.drain().phases()).toMatchObject({ wf: 'Succeeded', inner: 'Succeeded', b: 'Succeeded', c: 'Succeeded' });
});

test('a step that backs off is skipped without another attempt', () => {
  const flaky = leaf('flaky', { retryStrategy: { limit: 5, backoff: { duration: '1h' } } });
  const play = new Play(workflow({ steps: [[{ name: 'a', template: 'flaky' }], [work('b')]] }, [flaky])).fail('a(0)');
  expect(act(play, { skip: [{ step: 'a' }] }).liveNames()).toEqual(['b']);
});

test('a failure that the run has gone on from is not skipped', () => {
  const play = new Play(workflow({ dag: { tasks: [work('a'), work('mend', { depends: 'a.Failed' })] } })).fail('a');
  expect(() => act(play, { skip: [{ step: 'a' }] })).toThrow('the run has gone on from there');
});

test('a restarted step starts afresh once it has stopped, and uses up no retry', () => {
  const once = leaf('once', { retryStrategy: { limit: 0 } });
  const play = new Play(workflow({ steps: [[{ name: 'a', template: 'once' }, work('aside')]] }, [once])).report('a(0)');
  play.obedient = false;
  const first = play.stepOf('a(0)');
  expect(act(play, { restart: ['a'] }).started).toHaveLength(2);
  play.reportOn(first, { phase: 'Failed' });
  expect(play.last.patch.retired).toMatchObject([
    { epoch: 0, phase: 'Failed', message: 'Restarted by ana', interrupted: true },
  ]);
  expect(play.stepOf('a(0)').attempt).toEqual({ ...first.attempt, epoch: 1 });
  expect(play.reportOn(first, { phase: 'Failed' }).drain().phase).toBe('Succeeded');
  expect(play.node('a(0)').interventions).toMatchObject([{ action: 'restart', by: 'ana' }]);
  expect(play.started).toHaveLength(3);
});

test('a terminate overtakes a restart', () => {
  const play = new Play(DAG);
  play.obedient = false;
  act(play, { restart: ['a'] })
    .act(terminate)
    .fail('a')
    .fail('aside');
  expect([play.phase, play.started.length]).toEqual(['Failed', 2]);
});

test.each([
  [{ restart: ['a'] }, "'a' is not running"],
  [{ restart: ['db'] }, 'is a daemon'],
  [{ skip: [{ step: 'db' }] }, 'is a daemon'],
  [{ restart: ['each'] }, /not a single step.*each\(0:1\)/],
])('%j is refused', (options, message) => {
  const steps = [[work('a'), { name: 'db', template: 'db' }, work('each', { withItems: [1, 2] })]];
  const play = new Play(workflow({ steps }, [leaf('db', { daemon: true })])).succeed('a');
  expect(() => act(play, options)).toThrow(message);
});
