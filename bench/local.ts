// Local mode with plain processes and a durable store, beside the floor: a bare loop that starts the same processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fsyncSync, mkdirSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SUPERVISOR_SCRIPT } from '@/controller/adapters/runners/local/supervisor/script';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { isOver, type ServedWorkflow } from '@/testing/product/client';
import { resultsOf } from '@/testing/product/frames';
import { manifest, shell, specOf } from '@/testing/product/manifests';
import { startServer, type TestServer } from '@/testing/product/server';
import { chainOf, loopOf } from './support/specs';
import { median, medianOf, timedMs, timeText } from './support/timing';
import { memoryMb } from './support/usage';

const REPEATS = 5;
const CHAIN_LENGTH = 200;
const PROGRESS_REPORTS = 20;
/** Without its nodes, so that the stream's cost does not grow with the run. */
const FIELDS = 'result.object.status.phase,result.object.status.progress,result.object.status.message';
const WORK = { image: 'busybox', command: ['sh', '-c', 'true'] };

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

function bareChain(): Promise<number> {
  return timedMs(async () => {
    for (let i = 0; i < CHAIN_LENGTH; i += 1) await once(spawn('sh', ['-c', 'true'], { stdio: 'ignore' }), 'exit');
  });
}

/** With what no durable step can do without: a synced write, a folder, and a supervisor that outlives the server. */
async function durableChain(): Promise<number> {
  const root = mkdtempSync(join(tmpdir(), 'headway-bench-'));
  const store = openSync(join(root, 'store'), 'a');
  const ms = await timedMs(async () => {
    for (let i = 0; i < CHAIN_LENGTH; i += 1) {
      writeSync(store, `${i}\n`);
      fsyncSync(store);
      const cwd = join(root, String(i));
      mkdirSync(cwd);
      const args = ['-c', SUPERVISOR_SCRIPT, 'sh', 'journal', 'log', '', 'boot', '/usr/bin:/bin', ...WORK.command];
      await once(spawn('sh', args, { cwd, stdio: 'ignore', detached: true }), 'exit');
    }
  });
  closeSync(store);
  rmSync(root, { recursive: true });
  return ms;
}

/** Each measurement gets a server of its own, so that its peak memory is its own too. */
async function onServer(measure: (server: TestServer) => Promise<number>): Promise<{ ms: number; peakMb: number }> {
  const server = await startServer({ args: ['--runtime', 'process'] });
  try {
    await timeRun(server, loopOf(1, WORK));
    const ms = await measure(server);
    return { ms, peakMb: memoryMb([server.program.child.pid], 'VmHWM') };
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

// In turns, because the machine's pace drifts.
const floors: Record<'bare' | 'durable', number[]> = { bare: [], durable: [] };
const chained = await onServer((server) =>
  medianOf(REPEATS, async () => {
    floors.bare.push(await bareChain());
    floors.durable.push(await durableChain());
    return timeRun(server, chainOf(CHAIN_LENGTH, WORK));
  }),
);
const [bareMs, durableMs] = [median(floors.bare), median(floors.durable)];
const small = await onServer((server) => timeRun(server, loopOf(1000, WORK)));
const large = await onServer((server) => timeRun(server, loopOf(10_000, WORK)));
const progress = await onServer(progressDelayMs);

const times = (a: number, b: number): string => `${(a / b).toFixed(1)} ×`;
console.table({
  [`Chain of ${CHAIN_LENGTH}`]: {
    Headway: timeText(chained.ms),
    against: `bare loop, ${timeText(bareMs)}`,
    ratio: times(chained.ms, bareMs),
  },
  'The same, against a durable floor': {
    Headway: timeText(chained.ms),
    against: `with a supervisor and a synced write, ${timeText(durableMs)}`,
    ratio: times(chained.ms, durableMs),
  },
  'Loop of 10,000': {
    Headway: timeText(large.ms),
    against: `loop of 1,000, ${timeText(small.ms)}`,
    ratio: times(large.ms, small.ms),
  },
  'Its peak memory': {
    Headway: `${large.peakMb.toFixed(0)} MB`,
    against: `loop of 1,000, ${small.peakMb.toFixed(0)} MB`,
    ratio: times(large.peakMb, small.peakMb),
  },
  'Progress, write to stream': { Headway: `${progress.ms} ms` },
});
