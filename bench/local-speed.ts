// Local mode's speed, durable, beside a bare loop that starts the same processes. Progress needs the built server.
// Usage: npx tsx bench/local-speed.ts [chain | loop COUNT | progress | log]. HEADWAY_RUNTIME is `process` unless it is set.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '@/controller/loop/clock';
import { silentLog } from '@/controller/loop/log';
import { Layout } from '@/controller/runner/local/layout';
import type { Backend } from '@/controller/start/backend';
import { RUNTIME_CHOICES } from '@/controller/start/choices';
import { openLocal } from '@/controller/start/local';
import { startServer } from '@/e2e/support/server';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { hasEnded } from '@/lib/model/phases';
import type { Call } from '@/lib/model/template';

const CHAIN_STEPS = 200;
const REPEATS = 5;
const PROGRESS_VALUES = 40;
const LOG_LINES = 2_000_000;
const LOG_LINE_BYTES = 100;

const runtime = RUNTIME_CHOICES.find((each) => each === process.env.HEADWAY_RUNTIME) ?? 'process';

type Figures = Record<string, number>;

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

async function timedMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

function specOf(steps: readonly Omit<Call, 'template'>[], command = ['sh', '-c', 'true']): WorkflowSpec {
  const main = { name: 'main', steps: steps.map((step) => [{ ...step, template: 'step' }]) };
  return { entrypoint: 'main', templates: [main, { name: 'step', container: { image: 'busybox', command } }] };
}

async function withBackend(measure: (backend: Backend, dataDir: string) => Promise<Figures>): Promise<Figures> {
  const dataDir = mkdtempSync(join(tmpdir(), 'headway-bench-'));
  const backend = await openLocal({ mode: 'local', runtime, config: {}, clock: systemClock, log: silentLog, dataDir });
  try {
    await backend.start();
    return await measure(backend, dataDir);
  } finally {
    await backend.close();
    rmSync(dataDir, { recursive: true, force: true });
  }
}

function run({ ports: { store } }: Backend, spec: WorkflowSpec): Promise<void> {
  return new Promise((resolve, reject) => {
    const unwatch = store.runs.watch(({ run: { status } }) => {
      if (!hasEnded(status.phase)) return;
      unwatch();
      if (status.phase === 'Succeeded') resolve();
      else reject(new Error(status.message));
    });
    store.runs.create({ metadata: { namespace: 'default', generateName: 'bench-' }, spec }).catch(reject);
  });
}

function chain(): Promise<Figures> {
  const steps = Array.from({ length: CHAIN_STEPS }, (_, index) => ({ name: `step-${index}` }));
  const bare = async (): Promise<void> => {
    for (let step = 0; step < CHAIN_STEPS; step++) await once(spawn('sh', ['-c', 'true'], { stdio: 'ignore' }), 'exit');
  };
  return withBackend(async (backend) => {
    const pairs: { bareMs: number; oursMs: number }[] = [];
    while (pairs.length < REPEATS)
      pairs.push({ bareMs: await timedMs(bare), oursMs: await timedMs(() => run(backend, specOf(steps))) });
    return {
      'chain: bare, ms a step': median(pairs.map(({ bareMs }) => bareMs)) / CHAIN_STEPS,
      'chain: Headway, ms a step': median(pairs.map(({ oursMs }) => oursMs)) / CHAIN_STEPS,
      'chain: ratio': median(pairs.map(({ bareMs, oursMs }) => oursMs / bareMs)),
    };
  });
}

function loop(count: number): Promise<Figures> {
  return withBackend(async (backend) => ({
    [`loop of ${count}: s`]:
      (await timedMs(() => run(backend, specOf([{ name: 'item', withSequence: { count } }])))) / 1000,
    [`loop of ${count}: peak MB`]: process.resourceUsage().maxRSS / 1024,
  }));
}

/** The step reports the time as its progress, so each value says how old it is when it comes out of the API's stream. */
async function progress(): Promise<Figures> {
  const server = await startServer({ args: ['--runtime', runtime] });
  try {
    const script = `for i in $(seq ${PROGRESS_VALUES}); do sleep 0.25; t=$(date +%s%3N); echo $t/9$t >>$ARGO_PROGRESS_FILE; done`;
    const { body } = await server.api.fetch('/api/v1/workflow-events/default');
    await server.api.submit({ metadata: { name: 'progress' }, spec: specOf([{ name: 'step' }], ['sh', '-c', script]) });
    const delaysMs = new Map<number, number>();
    for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
      const events = Buffer.from(chunk).toString();
      for (const [, atMs] of events.matchAll(/"progress":"(\d{13})\//g)) {
        if (!delaysMs.has(Number(atMs))) delaysMs.set(Number(atMs), Date.now() - Number(atMs));
      }
      if (events.includes('"type":"Completed"')) break;
    }
    return {
      'progress: median ms': median([...delaysMs.values()]),
      'progress: longest ms': Math.max(...delaysMs.values()),
    };
  } finally {
    await server.stop();
  }
}

function log(): Promise<Figures> {
  return withBackend(async ({ ports: { logs } }, dataDir) => {
    const attempt = { run: { namespace: 'default', name: 'log', uid: 'log' }, nodeId: 'log', epoch: 0, podName: 'log' };
    const folder = new Layout(dataDir).attempt(attempt);
    mkdirSync(folder.path, { recursive: true });
    writeFileSync(folder.log('main'), Buffer.alloc(LOG_LINES * LOG_LINE_BYTES, `${'x'.repeat(LOG_LINE_BYTES - 1)}\n`));
    const lastPageMs = (): Promise<number> => timedMs(() => logs.page({ attempt, container: 'main' }, { count: 500 }));
    return { 'end of a 200 MB log: first ms': await lastPageMs(), 'end of a 200 MB log: again ms': await lastPageMs() };
  });
}

const [topic = '', count] = process.argv.slice(2);
const measure = new Map([...Object.entries({ chain, progress, log }), ['loop', () => loop(Number(count))]]).get(topic);
if (measure) {
  for (const [name, value] of Object.entries(await measure())) console.log(name.padEnd(36), value.toFixed(1));
} else {
  // Each in a process of its own, so that one's memory does not count against the next.
  for (const each of ['chain', 'loop 1000', 'loop 10000', 'progress', 'log']) {
    execFileSync(process.execPath, [...process.execArgv, process.argv[1] ?? '', ...each.split(' ')], {
      stdio: 'inherit',
    });
  }
}
