// Trials in which a script plays the kubelet, so that the controller and the API server are all that takes time.
import { chainOf, loopOf, oneStep, TRUE, times } from '../support/specs';
import { timedMs } from '../support/timing';
import type { Trial, Trials } from './trial';

function loop(count: number): Trial {
  return {
    title: `Loop of ${count.toLocaleString('en')}`,
    onServer: (workflows) => timedMs(() => workflows.run(loopOf(count))),
    load: count <= 5000 ? { workflows: 1, steps: count } : undefined,
    isLong: count > 500,
  };
}

const barePods: Trial['bare'] = (pods) => timedMs(() => Promise.all(times(500, () => pods.run(TRUE))));

export const SCALE_TRIALS: Trials = {
  chain: {
    title: 'Chain of 100',
    bare: (pods) =>
      timedMs(async () => {
        for (let step = 0; step < 100; step++) await pods.run(TRUE);
      }),
    onServer: (workflows) => timedMs(() => workflows.run(chainOf(100))),
    isLong: true,
  },
  loop: { ...loop(500), bare: barePods },
  many: {
    title: '500 one-step workflows',
    bare: barePods,
    load: { workflows: 500, steps: 1 },
    onServer: (workflows) => timedMs(() => Promise.all(times(500, () => workflows.run(oneStep())))),
  },
  large: loop(5000),
  huge: loop(20_000),
};
