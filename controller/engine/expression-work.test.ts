import { expect, it } from 'vitest';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const HEAVY = '{{=len(1..600000) > 0}}';
const step = (fields, spec) => workflow({ steps: [[{ name: 'a', template: 'work', ...fields }]] }, [], spec);

it('a pass yields once its expressions have done much work, and the next goes on', () => {
  const play = new Play(step({ when: HEAVY, withSequence: { count: 3 } }));
  expect(play.liveNames().length).toBeLessThan(3);
  expect(play.wait(0).drain().phase).toBe('Succeeded');
});

it('arguments that read one another share one budget', () => {
  const parameters = Array.from({ length: 40 }, (_, n) => n).flatMap((n) =>
    ['p', 'q'].map((letter) => ({
      name: letter + n,
      value: n < 39 ? `{{workflow.parameters.p${n + 1}}}{{workflow.parameters.q${n + 1}}}` : '',
    })),
  );
  const play = new Play(step({ when: "'{{workflow.parameters.p0}}' == a" }, { arguments: { parameters } }));
  expect(play.node('a')).toMatchObject({ phase: 'Error', message: expect.stringContaining('limit of 2000000 steps') });
});
