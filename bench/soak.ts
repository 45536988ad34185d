// Whether long use wears the server out. See docs/performance.md.
// Usage: npm run bench -- soak [--runs 100000] [--dashboards 200] [--kept 1000] [--cluster]
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { attachDashboards } from './soak/dashboards';
import { onCluster, onThisMachine } from './soak/servers';
import { Workload } from './soak/workload';
import { probe, probeEnv } from './support/probe';
import { median } from './support/timing';
import { cpuMs, memoryMb } from './support/usage';

const PARTS = 10;

const { values: flags } = parseArgs({
  options: {
    runs: { type: 'string', default: '100000' },
    dashboards: { type: 'string', default: '200' },
    kept: { type: 'string', default: '1000' },
    cluster: { type: 'boolean' },
  },
});
const [runs, dashboards] = [Number(flags.runs), Number(flags.dashboards)];
if (!(runs >= PARTS * 20 && dashboards >= 0)) throw new Error('--runs takes 200 or more, and --dashboards a number');

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' });
  } catch {
    // Retention removed a folder on the way.
    return filesIn(folder);
  }
}

const temporary = mkdtempSync(join(tmpdir(), 'headway-soak-'));
const { server, api, objects, stop } = await (flags.cluster ? onCluster : onThisMachine)({
  env: { ...probeEnv(), TMPDIR: temporary },
  config: {
    // Few enough to be reached within the first part, so that all parts have as much to keep.
    retention: { maxRuns: Math.min(Number(flags.kept), Math.ceil(runs / PARTS / 2)) },
    server: { requestsPerSecond: 100_000, openRequests: dashboards + 500 },
  },
});
const ending = new AbortController();
const rows: Record<number, object> = {};
try {
  const workload = await Workload.start(api, ending.signal);
  attachDashboards(api, dashboards, () => workload.latest, ending.signal);
  const pids = [server.program.child.pid];
  for (let part = 1; part <= PARTS; part++) {
    const [beforeMs, endedBefore] = [cpuMs(pids), workload.ended];
    const latenciesMs = (await workload.runUntil((part * runs) / PARTS)).sort((a, b) => a - b);
    const cpuPerRunMs = (cpuMs(pids) - beforeMs) / (workload.ended - endedBefore);
    const { heapMb, codeMb, handles, timers, stallMs } = await probe(server.program);
    const data = filesIn(server.dataDir);
    const databases = data.filter((name) => /^\w+\.db(-wal)?$/.test(name));
    rows[part] = {
      runs: workload.ended,
      'heap, MB': heapMb,
      'of it code, MB': codeMb,
      'resident, MB': Math.round(memoryMb(pids, 'VmRSS')),
      handles,
      timers,
      'temporary files': filesIn(temporary).length,
      'data files': data.length,
      'databases, MB': Math.round(
        databases.reduce((sum, name) => sum + statSync(join(server.dataDir, name)).size, 0) / 1e6,
      ),
      ...(await objects?.()),
      'median, ms': Math.round(median(latenciesMs)),
      'p99, ms': Math.round(latenciesMs[Math.floor(latenciesMs.length * 0.99)] ?? Number.NaN),
      'CPU a run, ms': Math.round(cpuPerRunMs),
      'stall, ms': stallMs,
    };
    console.error(`${part} of ${PARTS}: ${JSON.stringify(rows[part])}`);
  }
} finally {
  console.log('Latency is that of a one-step run, from its submission to its end. Goal: every column is flat.');
  console.table(rows);
  ending.abort();
  await stop();
  rmSync(temporary, { recursive: true, force: true });
}
