import { expect, test } from 'vitest';
import { retry } from '@/controller/engine/actions';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';
import { pausesOf, withoutPauses } from './pauses';
import { runSpan } from './timeline';

const HOUR_MS = 3_600_000;
const steps = ['a', 'b'].map((name) => [{ name, template: 'work' }]);

test('the hours before each retry are cut out of the timeline', () => {
  const play = new Play(workflow({ steps })).wait(5000).succeed('a');
  const retired = [];
  for (const hours of [8, 2]) {
    retired.push(play.wait(3000).fail('b').node('b'));
    play.wait(hours * HOUR_MS).act((run, nowMs) => retry(run, {}, nowMs));
  }
  play.wait(1000).succeed('b');

  const pauses = pausesOf(play.run, retired);
  expect(pauses.map(({ startMs, endMs }) => (endMs - startMs) / HOUR_MS)).toEqual([8, 2]);
  const { startMs, endMs } = withoutPauses(runSpan(play.run, retired, play.nowMs), pauses);
  expect(endMs - startMs).toBe(12_000);
});

test('a run that was never retried keeps all its time', () => {
  expect(pausesOf(new Play(workflow({ steps })).wait(HOUR_MS).drain().run, [])).toEqual([]);
});
