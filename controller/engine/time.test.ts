import { describe, expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play, START_MS } from '@/testing/engine/play';

const one = (fields, spec = {}) =>
  new Play(workflow({ steps: [[{ name: 'a', template: 'subject' }]] }, [leaf('subject', fields)], spec));

describe('a retry strategy', () => {
  it('allows one attempt more than its limit', () => {
    const play = one({ retryStrategy: { limit: '2' } }).drain(() => ({ phase: 'Failed' }));
    expect([play.started.length, play.node('a').message, play.phase]).toEqual([3, 'No more retries left', 'Failed']);
  });

  it.each([
    [undefined, 'Failed', '', true],
    [undefined, 'Error', '', false],
    ['OnError', 'Failed', '', false],
    ['OnError', 'Error', '', true],
    ['Always', 'Error', '', true],
    ['OnTransientError', 'Error', 'connection reset by peer', true],
    ['OnTransientError', 'Error', 'no such file', false],
  ])('with the policy %s, after %s "%s", retries: %s', (retryPolicy, phase, message, retries) => {
    const play = one({ retryStrategy: { limit: 1, retryPolicy } }).report('a(0)', { phase, message });
    expect(play.liveNames()).toEqual(retries ? ['a(1)'] : []);
  });

  it('backs off by its factor up to its cap, also with no limit, and says until when', () => {
    const play = one({ retryStrategy: { backoff: { duration: '1s', factor: 3, cap: '5s' } } });
    const delays = [0, 1, 2].map((attempt) => {
      const [wait] = play.fail(`a(${attempt})`).node('a').waits;
      expect(wait).toMatchObject({ kind: 'timer', reason: 'backoff', retry: attempt + 1 });
      const delayMs = wait.untilMs - play.nowMs;
      expect(play.wait(delayMs - 1).liveNames()).toEqual([]);
      expect(play.wait(1).liveNames()).toEqual([`a(${attempt + 1})`]);
      return delayMs;
    });
    expect(delays).toEqual([1000, 3000, 5000]);
    expect(play.node('a').pastWaits).toHaveLength(3);
  });

  it('gives up at its maxDuration, even in the middle of an attempt', () => {
    const play = one({ retryStrategy: { backoff: { duration: '1', maxDuration: '10s' } } })
      .fail('a(0)')
      .wait(10_000);
    expect(play.phases()).toMatchObject({ wf: 'Failed', 'a(1)': 'Failed' });
    expect(play.node('a').message).toBe('Max duration limit exceeded');
  });

  it('tells each attempt its number and how the last one ended', () => {
    const container = {
      image: 'busybox',
      command: ['echo', '{{retries}}:{{lastRetry.exitCode}}:{{inputs.parameters.pod}}'],
    };
    const inputs = { parameters: [{ name: 'pod', default: '{{pod.name}}' }] };
    const { template, attempt } = one({ retryStrategy: { limit: 1 }, container, inputs })
      .fail('a(0)', 7)
      .stepOf('a(1)');
    expect(template.container.command[1]).toBe(`1:7:${attempt.podName}`);
  });
});

describe('a time limit', () => {
  it('of a timeout counts the time spent pending', () => {
    const play = one({ timeout: '5s' }).report('a', { phase: 'Pending', hold: { kind: 'image', detail: 'not found' } });
    expect(play.wait(4999).phase).toBe('Running');
    expect(play.wait(1).node('a')).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('deadline of 5s'),
    });
  });

  it('of activeDeadlineSeconds does not count the wait for a slot', () => {
    const play = one({ activeDeadlineSeconds: 5 }).report('a', {
      phase: 'Pending',
      exists: false,
      hold: { kind: 'slot', limit: 1 },
    });
    expect(play.wait(60_000).report('a').wait(4999).phase).toBe('Running');
    expect(play.wait(1).phase).toBe('Failed');
  });

  it('of pendingTimeout is over once the step runs', () => {
    expect(one({ pendingTimeout: '5s' }).wait(5000).phase).toBe('Failed');
    expect(one({ pendingTimeout: '5s' }).report('a').wait(60_000).phase).toBe('Running');
  });

  it('of the workflow ends its steps and retries, and spares its exit handler', () => {
    const play = one({ retryStrategy: { limit: 5 } }, { activeDeadlineSeconds: 5, onExit: 'work' }).wait(60_000);
    expect(play.liveNames()).toEqual(['wf.onExit']);
    expect(play.succeed('wf.onExit').run.status).toMatchObject({
      phase: 'Failed',
      message: expect.stringContaining('deadline'),
    });
  });

  it('on stopping lets a run end whose step is never heard of again', () => {
    const play = one({ timeout: '5s' });
    play.obedient = false;
    expect(play.wait(5000).node('a').waits).toMatchObject([{ kind: 'step', state: 'stopping' }]);
    expect(play.wait(90_000).phase).toBe('Failed');
  });

  it('of a suspend step gives its outputs their defaults', () => {
    const outputs = { parameters: [{ name: 'answer', valueFrom: { supplied: {}, default: 'late' } }] };
    const play = one({ container: undefined, suspend: { duration: '2' }, outputs });
    expect(play.last.wakeAtMs).toBe(START_MS + 2000);
    expect(play.wait(2000).node('a')).toMatchObject({
      phase: 'Succeeded',
      outputs: { parameters: [{ value: 'late' }] },
    });
  });
});
