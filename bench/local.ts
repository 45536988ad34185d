// Local mode with plain processes and a durable store, beside the floor: a bare loop that starts the same processes.
// Usage, after `npm run build`: npx tsx bench/local.ts [REPEATS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { isOver, type ServedWorkflow } from '@/e2e/support/client';
import { resultsOf } from '@/e2e/support/frames';
import { manifest, shell, specOf } from '@/e2e/support/manifests';
import { startServer, type TestServer } from '@/e2e/support/server';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { median } from './support/median';

const REPEATS = Number(process.argv[2] ?? 3);
const CHAIN_LENGTH = 200;
const PROGRESS_REPORTS = 20;
/** Without its nodes, so that the stream's cost does not grow with the run. */
const FIELDS = 'result.object.status.phase,result.object.status.progress,result.object.status.message';
const WORK = shell('work', 'true');

const chain = specOf(
  { name: 'main', steps: Array.from({ length: CHAIN_LENGTH }, (_, i) => [{ name: `s${i}`, template: 'work' }]) },
  WORK,
);
const loop = (count: number): WorkflowSpec =>
  specOf({ name: 'main', steps: [[{ name: 'each', template: 'work', withSequence: { count } }]] }, WORK);
/** Each report is the time at which it was written, in milliseconds. */
const reporter = specOf(
  shell(
    'main',
    `for i in $(seq ${PROGRESS_REPORTS}); do sleep 0.2; echo "$(date +%s%3N)/99999999999999" > $ARGO_PROGRESS_FILE; done; sleep 0.2`,
  ),
);

/** From the submit to the stream's word that it has ended. */
async function timeRun(
  { api }: TestServer,
  spec: WorkflowSpec,
  onEvent?: (workflow: ServedWorkflow) => void,
): Promise<number> {
  const name = `bench-${Math.round(performance.now())}`;
  const stream = await api.fetch(
    `/api/v1/workflow-events/default?listOptions.fieldSelector=metadata.name=${name}&fields=${FIELDS}`,
  );
  const startMs = performance.now();
  await api.submit(manifest('Workflow', { name }, spec));
  for await (const { object } of resultsOf<{ object: ServedWorkflow }>(stream)) {
    onEvent?.(object);
    if (object.status?.phase === 'Succeeded') return performance.now() - startMs;
    if (isOver(object)) break;
  }
  throw new Error(`${name} did not succeed: ${(await api.get(name)).status?.message}`);
}

async function bareChain(): Promise<number> {
  const startMs = performance.now();
  for (let i = 0; i < CHAIN_LENGTH; i += 1) await once(spawn('sh', ['-c', 'true'], { stdio: 'ignore' }), 'exit');
  return performance.now() - startMs;
}

async function medianOf(measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat += 1) values.push(await measure());
  return median(values);
}

/** Each measurement gets a server of its own, so that its peak memory is its own too. */
async function onServer(measure: (server: TestServer) => Promise<number>): Promise<{ ms: number; peakMb: number }> {
  const server = await startServer({ args: ['--runtime', 'process'] });
  try {
    await timeRun(server, loop(1));
    const ms = await measure(server);
    const status = readFileSync(`/proc/${server.program.child.pid}/status`, 'utf8');
    return { ms, peakMb: (Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024) / 1e6 };
  } finally {
    await server.stop();
  }
}

async function progressDelayMs(server: TestServer): Promise<number> {
  const delays = new Map<number, number>();
  await timeRun(server, reporter, ({ status }) => {
    const writtenMs = Number(status?.progress?.split('/')[0]);
    if (writtenMs > 0 && writtenMs <= Date.now() && !delays.has(writtenMs))
      delays.set(writtenMs, Date.now() - writtenMs);
  });
  return median([...delays.values()]);
}

const bareMs = await medianOf(bareChain);
const chained = await onServer((server) => medianOf(() => timeRun(server, chain)));
const small = await onServer((server) => timeRun(server, loop(1000)));
const large = await onServer((server) => timeRun(server, loop(10_000)));
const progress = await onServer(progressDelayMs);

const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
const times = (a: number, b: number): string => `${(a / b).toFixed(1)} ×`;
console.table({
  [`Chain of ${CHAIN_LENGTH}`]: {
    Headway: seconds(chained.ms),
    against: `bare loop, ${seconds(bareMs)}`,
    ratio: times(chained.ms, bareMs),
  },
  'Loop of 10,000': {
    Headway: seconds(large.ms),
    against: `loop of 1,000, ${seconds(small.ms)}`,
    ratio: times(large.ms, small.ms),
  },
  'Its peak memory': {
    Headway: `${large.peakMb.toFixed(0)} MB`,
    against: `loop of 1,000, ${small.peakMb.toFixed(0)} MB`,
    ratio: times(large.peakMb, small.peakMb),
  },
  'Progress, write to stream': { Headway: `${progress.ms} ms` },
});
