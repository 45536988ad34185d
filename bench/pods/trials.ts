import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Container } from '@/lib/model/pod';
import { parseProgress } from '@/lib/model/progress';
import type { Call } from '@/lib/model/template';
import { isOver, nodesOf } from '../../e2e/support/client';
import type { PodWatch, WorkflowWatch } from './watches';

const TRUE: Container = { image: 'busybox', command: ['true'] };
const PROGRESS_SAMPLES = 9;
/** Progress carries the time of its writing, as milliseconds out of this many. */
const CLOCK_SPAN_MS = 1e9;
const PROGRESS_SCRIPT = `import os, time
for _ in range(${PROGRESS_SAMPLES}):
    time.sleep(1.37)
    with open(os.environ["ARGO_PROGRESS_FILE"], "a") as file:
        file.write(f"{int(time.time() * 1000) % ${CLOCK_SPAN_MS}}/${CLOCK_SPAN_MS}\\n")
time.sleep(70)`;

/** Both give milliseconds. */
export interface Trial {
  readonly title: string;
  readonly bare?: (pods: PodWatch) => Promise<number>;
  readonly onServer: (workflows: WorkflowWatch, pods: PodWatch) => Promise<number>;
}

export const TRIALS: Readonly<Record<string, Trial>> = {
  chain: {
    title: 'Chain of 10 steps',
    bare: (pods) =>
      timed(async () => {
        for (let step = 0; step < 10; step++) await pods.run(TRUE);
      }),
    onServer: (workflows) => timed(() => workflows.run(stepsOf(times(10, (index) => [{ name: `s${index}` }])))),
  },
  loop: {
    title: 'Loop of 50',
    bare: (pods) => timed(() => Promise.all(times(50, () => pods.run(TRUE)))),
    onServer: (workflows) => timed(() => workflows.run(stepsOf([[{ name: 'item', withSequence: { count: '50' } }]]))),
  },
  many: {
    title: '30 one-step workflows at once',
    bare: (pods) => timed(() => Promise.all(times(30, () => pods.run(TRUE)))),
    onServer: (workflows) => timed(() => Promise.all(times(30, () => workflows.run(oneStep(TRUE))))),
  },
  progress: { title: "Progress, from the step's write to the stream", onServer: progressDelay },
  terminate: { title: 'Terminate, to the end of the run', onServer: (...watches) => terminate(...watches, false) },
  stopped: {
    title: 'Terminate, until the kubelet says that the pod has ended',
    onServer: (...watches) => terminate(...watches, true),
  },
};

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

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
  return timed(async () => {
    await workflows.api.act(name, 'terminate');
    await (awaitsKubelet ? pods.until(name, 'ended') : workflows.until(name, isOver));
  });
}

function oneStep(container: Container): WorkflowSpec {
  return { entrypoint: 'work', templates: [{ name: 'work', container }] };
}

function stepsOf(groups: readonly (readonly Call[])[]): WorkflowSpec {
  const steps = groups.map((group) => group.map((call) => ({ ...call, template: 'work' })));
  return {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps },
      { name: 'work', container: TRUE },
    ],
  };
}

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}
