// Trials with real pods. Progress is timed across clocks, so the cluster must be on this machine.

import { parseProgress } from '@/lib/model/progress';
import { isOver, nodesOf } from '@/testing/product/client';
import { chainOf, loopOf, oneStep, TRUE, times } from '../support/specs';
import { median, timedMs } from '../support/timing';
import type { Trials } from './trial';
import type { PodWatch, WorkflowWatch } from './watches';

const PROGRESS_SAMPLES = 9;
/** Progress carries the time of its writing, as milliseconds out of this many. */
const CLOCK_SPAN_MS = 1e9;
const PROGRESS_SCRIPT = `import os, time
for _ in range(${PROGRESS_SAMPLES}):
    time.sleep(1.37)
    with open(os.environ["ARGO_PROGRESS_FILE"], "a") as file:
        file.write(f"{int(time.time() * 1000) % ${CLOCK_SPAN_MS}}/${CLOCK_SPAN_MS}\\n")
time.sleep(70)`;

export const POD_TRIALS: Trials = {
  chain: {
    title: 'Chain of 10 steps',
    bare: (pods) =>
      timedMs(async () => {
        for (let step = 0; step < 10; step++) await pods.run(TRUE);
      }),
    onServer: (workflows) => timedMs(() => workflows.run(chainOf(10))),
    isLong: true,
  },
  loop: {
    title: 'Loop of 50',
    bare: (pods) => timedMs(() => Promise.all(times(50, () => pods.run(TRUE)))),
    onServer: (workflows) => timedMs(() => workflows.run(loopOf(50))),
  },
  many: {
    title: '30 one-step workflows at once',
    bare: (pods) => timedMs(() => Promise.all(times(30, () => pods.run(TRUE)))),
    onServer: (workflows) => timedMs(() => Promise.all(times(30, () => workflows.run(oneStep())))),
  },
  progress: { title: "Progress, from the step's write to the stream", onServer: progressDelay },
  terminate: { title: 'Terminate, to the end of the run', onServer: (...watches) => terminate(...watches, false) },
  stopped: {
    title: 'Terminate, until the kubelet says that the pod has ended',
    onServer: (...watches) => terminate(...watches, true),
  },
};

async function progressDelay(workflows: WorkflowWatch): Promise<number> {
  const name = await workflows.submit(
    oneStep({ image: 'python:alpine3.23', command: ['python', '-c', PROGRESS_SCRIPT] }),
  );
  const delaysMs = new Map<number, number>();
  await workflows.until(name, (workflow) => {
    const { done = 0, total } = parseProgress(nodesOf(workflow)[0]?.progress ?? '') ?? {};
    if (isOver(workflow)) return true;
    if (total === CLOCK_SPAN_MS && !delaysMs.has(done)) delaysMs.set(done, (Date.now() % CLOCK_SPAN_MS) - done);
    return delaysMs.size === PROGRESS_SAMPLES;
  });
  return median([...delaysMs.values()]);
}

async function terminate(workflows: WorkflowWatch, pods: PodWatch, awaitsKubelet: boolean): Promise<number> {
  const name = await workflows.submit(oneStep({ image: 'busybox', command: ['sleep', '600'] }));
  await workflows.until(name, (workflow) => nodesOf(workflow)[0]?.phase === 'Running');
  await pods.until(name, 'running');
  return timedMs(async () => {
    await workflows.api.act(name, 'terminate');
    await (awaitsKubelet ? pods.until(name, 'ended') : workflows.until(name, isOver));
  });
}
