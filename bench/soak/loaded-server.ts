// A server with its submitters, schedules and dashboards.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { probe, probeEnv } from '../support/probe';
import { cpuMs, memoryMb } from '../support/usage';
import { attachDashboards } from './dashboards';
import { onCluster, onThisMachine } from './servers';
import { Workload } from './workload';

export interface LoadOptions {
  readonly cluster: boolean;
  readonly dashboards: number;
  /** How many finished runs retention keeps. */
  readonly kept: number;
}

export interface Timing {
  readonly latenciesMs: readonly number[];
  readonly cpuPerRunMs: number;
}

export interface LoadedServer {
  /** How many runs have ended. */
  readonly ended: () => number;
  readonly runUntil: (ended: number) => Promise<Timing>;
  /** What it holds now, and its longest stall since the last reading. */
  readonly read: () => Promise<object>;
  readonly stop: () => Promise<void>;
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' });
  } catch {
    // Retention removed a folder on the way.
    return filesIn(folder);
  }
}

export async function startLoadedServer({ cluster, dashboards, kept }: LoadOptions): Promise<LoadedServer> {
  const temporary = mkdtempSync(join(tmpdir(), 'headway-soak-'));
  const {
    server,
    api,
    objects,
    stop: stopServer,
  } = await (cluster ? onCluster : onThisMachine)({
    env: { ...probeEnv(), TMPDIR: temporary },
    config: {
      retention: { maxRuns: kept },
      server: { requestsPerSecond: 100_000, openRequests: dashboards + 500 },
    },
  });
  const pids = [server.program.child.pid];
  const ending = new AbortController();
  void server.program.exit.then(({ stderr }) => ending.signal.aborted || console.error(`The server ended:\n${stderr}`));
  async function stop(): Promise<void> {
    ending.abort();
    await stopServer();
    rmSync(temporary, { recursive: true, force: true });
  }
  const workload = await Workload.start(api, ending.signal).catch(async (error) => {
    await stop();
    throw error;
  });
  attachDashboards(api, dashboards, () => workload.latest, ending.signal);
  return {
    ended: () => workload.ended,
    async runUntil(ended) {
      const [beforeMs, endedBefore] = [cpuMs(pids), workload.ended];
      const latenciesMs = await workload.runUntil(ended);
      return { latenciesMs, cpuPerRunMs: (cpuMs(pids) - beforeMs) / (workload.ended - endedBefore) };
    },
    async read() {
      const { heapMb, codeMb, handles, timers, stallMs } = await probe(server.program);
      const data = filesIn(server.dataDir);
      const databases = data.filter((name) => /^\w+\.db(-wal)?$/.test(name));
      return {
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
        'stall, ms': stallMs,
      };
    },
    stop,
  };
}
