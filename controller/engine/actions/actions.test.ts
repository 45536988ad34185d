import { describe, expect, it } from 'vitest';
import { atOnce } from '@/lib/base/work';
import { LABEL } from '@/lib/model/labels';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { planningRetry, resubmit, resume, retry, set, stop, suspend, terminate } from './index';

const call = (name, fields = {}) => ({ name, template: 'work', ...fields });
const given =
  (action, options = {}) =>
  (run, nowMs) =>
    action(run, options, nowMs);
const chain = (spec = {}) => new Play(workflow({ steps: [[call('a', { onExit: 'work' })], [call('b')]] }, [], spec));

/** Retries, lets every step succeed, and gives the steps that ran. */
function ranAgain(play, options = {}) {
  const before = play.started.length;
  play.act(given(retry, options)).drain();
  return play.started.slice(before).map(({ attempt }) => play.run.nodes.get(attempt.nodeId).displayName);
}

describe('terminate and stop', () => {
  it('terminate skips exit handlers', () => {
    const play = chain({ onExit: 'work' }).act(terminate);
    expect(play.run.status).toMatchObject({ phase: 'Failed', message: "Stopped with strategy 'Terminate'" });
    expect(play.phases()).toEqual({ wf: 'Failed', a: 'Failed' });
  });

  it("stop runs the step's exit handler and then the workflow's", () => {
    const play = chain({ onExit: 'work' }).act(given(stop));
    expect(play.liveNames()).toEqual(['a.onExit']);
    expect(play.drain().phases()).toEqual({
      wf: 'Failed',
      a: 'Failed',
      'a.onExit': 'Succeeded',
      'wf.onExit': 'Succeeded',
    });
    expect(play.run.status.message).toBe("Stopped with strategy 'Stop'");
  });

  it('terminate ends the handlers that a stop began', () => {
    const play = chain({ onExit: 'work' }).act(given(stop)).act(terminate);
    expect([play.phase, play.live.size]).toEqual(['Failed', 0]);
  });

  it('are refused once the run has ended', () => {
    expect(() => terminate(chain().drain().run)).toThrow(/completed workflow/);
  });

  it('a failed exit handler fails a successful run', () => {
    const play = chain({ onExit: 'work' }).drain(({ nodeName }) =>
      nodeName === 'wf.onExit' ? { phase: 'Failed' } : undefined,
    );
    expect([play.node('wf').phase, play.phase]).toEqual(['Succeeded', 'Failed']);
  });
});

describe('suspend, resume and set', () => {
  const outputs = { parameters: [{ name: 'answer', valueFrom: { supplied: {} }, enum: ['yes', 'no'] }] };
  const approval = () =>
    new Play(
      workflow(
        {
          steps: [
            [call('ask', { template: 'ask' })],
            [call('go', { when: '{{steps.ask.outputs.parameters.answer}} == yes' })],
          ],
        },
        [{ name: 'ask', suspend: {}, outputs }],
      ),
    );
  const answer = (value) =>
    given(set, { nodeFieldSelector: 'displayName=ask', outputParameters: JSON.stringify({ answer: value }) });

  it('a suspended run records its live steps, starts none, and says whom it waits for', () => {
    const play = chain().act(suspend).succeed('a');
    expect([play.node('a').phase, play.liveNames()]).toEqual(['Succeeded', []]);
    expect(play.run.status.waits).toContainEqual(expect.objectContaining({ kind: 'person', reason: 'resume' }));
    expect(play.act(given(resume)).drain().phase).toBe('Succeeded');
  });

  it('a suspended run can be terminated', () => {
    expect(chain().act(suspend).act(terminate).phase).toBe('Failed');
  });

  it('an approval takes its answer, and goes on only when resumed', () => {
    const play = approval().act(answer('yes'));
    expect(play.node('ask').waits).toMatchObject([{ kind: 'person', reason: 'approval' }]);
    expect(play.act(given(resume)).liveNames()).toEqual(['go']);
  });

  it('refuse what makes no sense, and say why', () => {
    expect(() => approval().act(given(resume))).toThrow(/'answer' has not been set/);
    expect(() => approval().act(answer('maybe'))).toThrow(/may be yes, no/);
    expect(() => approval().act(answer('yes')).act(answer('no'))).toThrow(/already set/);
    expect(() => approval().act(given(resume, { nodeFieldSelector: 'displayName=other' }))).toThrow(/no suspend nodes/);
    expect(() => approval().act(given(resume, { nodeFieldSelector: 'colour=red' }))).toThrow(/cannot test 'colour'/);
  });

  it('stop with a selector rejects only that approval', () => {
    const play = approval().act(given(stop, { nodeFieldSelector: 'templateName=ask', message: 'not today' }));
    expect([play.node('ask').message, play.phase, play.run.spec.shutdown]).toEqual(['not today', 'Failed', undefined]);
  });
});

describe('retry', () => {
  const tasks = [call('a'), call('b', { depends: 'a' }), call('c', { depends: 'a' }), call('d', { depends: 'b && c' })];
  const diamond = (spec = {}) => new Play(workflow({ dag: { tasks } }, [], spec));

  it('runs the failed step and what follows it, exactly as its plan says', () => {
    const play = diamond().succeed('a').fail('b').drain();
    const names = (ids) => play.run.nodes.pick(ids).map(({ displayName }) => displayName);
    const { rerun, follow, kept } = atOnce(planningRetry(play.run, {}));
    expect([rerun, follow, kept].map(names)).toEqual([['b'], ['d'], ['a', 'c']]);
    expect([ranAgain(play), play.phase]).toEqual([['b', 'd'], 'Succeeded']);
  });

  it('keeps the failed attempt, and gives the new one the same name in a new epoch', () => {
    const play = diamond().fail('a');
    expect(retry(play.run, {}, 0).retired).toContainEqual(
      expect.objectContaining({ name: 'wf.a', phase: 'Failed', epoch: 0 }),
    );
    const { attempt } = play.stepOf('a');
    expect(play.act(given(retry)).stepOf('a').attempt).toEqual({ ...attempt, epoch: 1 });
    expect(play.run.metadata.labels).toMatchObject({ [LABEL.completed]: 'false', [LABEL.phase]: 'Running' });
  });

  it('restarts selected successful steps and their dependants, and the exit handler', () => {
    const play = diamond({ onExit: 'work' }).drain();
    expect(() => retry(play.run, {}, 0)).toThrow(/succeeded workflow/);
    expect(ranAgain(play, { restartSuccessful: true, nodeFieldSelector: 'displayName=c' })).toEqual([
      'c',
      'd',
      'wf.onExit',
    ]);
  });

  it('goes on where a terminate cut the run short', () => {
    const play = diamond().succeed('a').succeed('b').act(terminate);
    expect([ranAgain(play), play.phase]).toEqual([['c', 'd'], 'Succeeded']);
  });

  it('gives a step with a retry strategy all its attempts again', () => {
    const play = new Play(
      workflow({ steps: [[call('a', { template: 'flaky' })]] }, [leaf('flaky', { retryStrategy: { limit: 1 } })]),
    );
    expect(ranAgain(play.fail('a(0)').fail('a(1)'))).toEqual(['a(0)']);
  });

  it('with other parameters expands loops again, keeping the items that are still there', () => {
    const main = {
      inputs: { parameters: [{ name: 'list' }] },
      steps: [[call('each', { withParam: '{{inputs.parameters.list}}' })]],
    };
    const play = new Play(
      workflow(main, [], { arguments: { parameters: [{ name: 'list', value: '["a","b","c"]' }] } }),
    );
    play.fail('each(1:b)').drain();
    expect(ranAgain(play, { parameters: ['list=["a","x"]'] })).toEqual(['each(1:x)']);
    expect(play.phases()).toEqual({
      wf: 'Succeeded',
      each: 'Succeeded',
      'each(0:a)': 'Succeeded',
      'each(1:x)': 'Succeeded',
    });
  });

  it('is refused while the run goes on, and ignores half of its options', () => {
    expect(() => retry(diamond().run, {}, 0)).toThrow(/phase Running/);
    const { run } = diamond().fail('a');
    for (const half of [{ restartSuccessful: true }, { nodeFieldSelector: 'displayName=b' }])
      expect(retry(run, half, 0)).toEqual(retry(run, {}, 0));
  });
});

describe('resubmit', () => {
  const spec = { arguments: { parameters: [{ name: 'size', value: 's', enum: ['s', 'l'] }] } };

  it('copies the spec without its shutdown, and links to the original', () => {
    const fresh = resubmit(chain(spec).act(terminate).run, { name: 'again', parameters: ['size=l'] }, 0);
    expect(fresh.metadata).toMatchObject({ name: 'again', labels: { [LABEL.resubmittedFrom]: 'wf' } });
    expect([fresh.metadata.labels[LABEL.completed], fresh.spec.shutdown, fresh.nodes]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(fresh.spec.arguments.parameters[0].value).toBe('l');
  });

  it("refuses a value outside a parameter's enum", () => {
    expect(() => resubmit(chain(spec).run, { name: 'again', parameters: ['size=xl'] }, 0)).toThrow(/may be s, l/);
  });

  it('memoized, reuses what succeeded, which Argo shows as Skipped', () => {
    const failed = chain().succeed('a').succeed('a.onExit').fail('b');
    const fresh = resubmit(failed.run, { name: 'again', memoized: true }, 0);
    const play = new Play({ ...fresh, metadata: { ...failed.run.metadata, ...fresh.metadata } });
    expect([play.liveNames(), play.drain().phase]).toEqual([['b'], 'Succeeded']);
    const shown = toArgoWorkflow(play.run).status.nodes[play.node('again[0].a').id];
    expect(shown).toMatchObject({ phase: 'Skipped', message: `original pod: ${failed.node('a').id}` });
  });
});
