import { expect, it } from 'vitest';
import { summarize } from '@/lib/model/summary';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { retry } from './actions';

const items = (count) => Array.from({ length: count }, (_, index) => index);
const calling = (template, more = {}) => ({ name: template, template, ...more });

/** The run's progress before each step ends, and at its end. */
function history(play, resultOf = () => undefined) {
  const seen = [];
  const note = () => seen.push({ ...summarize(play.run).work, unsized: summarize(play.run).unsized });
  play.drain((step) => {
    note();
    return resultOf(step);
  });
  note();
  return seen;
}

it('nested loops have their whole total from the start', () => {
  const inner = {
    name: 'inner',
    dag: { tasks: [calling('work', { withSequence: { count: 20 } })] },
    retryStrategy: { limit: 1 },
  };
  const steps = [[calling('work')], [calling('inner', { withItems: items(10) })]];
  const seen = history(new Play(workflow({ steps }, [inner], { parallelism: 3 })));
  expect(seen).toEqual(items(202).map((done) => ({ done, total: 201, unsized: undefined })));
});

it('a total is marked as not known until a list has been made', () => {
  const inner = { name: 'inner', steps: [[calling('work', { withItems: [1, 2] })]] };
  const steps = [[calling('work')], [calling('inner', { withParam: '{{steps.work.outputs.result}}' })]];
  const [first, second] = history(new Play(workflow({ steps }, [inner])), () => ({
    phase: 'Succeeded',
    outputs: { result: '[1,2,3]' },
  }));
  expect([first, second]).toEqual([
    { done: 0, total: 2, unsized: true },
    { done: 1, total: 7, unsized: undefined },
  ]);
});

it('a recursion is not known ahead, and a template that is skipped counts as one step', () => {
  const again = { name: 'again', steps: [[calling('work')], [calling('again', { when: 'false' })]] };
  const wide = { name: 'wide', steps: [[calling('work', { withItems: items(5) })]] };
  const steps = [[calling('again')], [calling('wide', { when: 'false' })], [calling('work')]];
  expect(history(new Play(workflow({ steps }, [again, wide])))).toEqual([
    { done: 0, total: 8, unsized: true },
    { done: 3, total: 4, unsized: undefined },
    { done: 4, total: 4, unsized: undefined },
  ]);
});

it('the time before each retry is kept, and the pause is not', () => {
  const play = new Play(workflow({ steps: [[calling('work')]] }));
  for (const ms of [33_000, 1000])
    play
      .wait(ms)
      .fail('work')
      .wait(600_000)
      .act((run, nowMs) => retry(run, {}, nowMs));
  expect(summarize(play.run).ranBeforeMs).toBe(34_000);
});
