// Whether long use wears the server out. See docs/performance.md.
// Usage: npm run bench -- soak [--runs 100000] [--dashboards 200] [--kept 1000] [--cluster]
import { parseArgs } from 'node:util';
import { type LoadedServer, type LoadOptions, startLoadedServer, type Timing } from './soak/loaded-server';
import { median } from './support/timing';

const PARTS = 10;
const TURNS = 5;

const { values: flags } = parseArgs({
  options: {
    runs: { type: 'string', default: '100000' },
    dashboards: { type: 'string', default: '200' },
    kept: { type: 'string', default: '1000' },
    cluster: { type: 'boolean', default: false },
  },
});
const [runs, dashboards] = [Number(flags.runs), Number(flags.dashboards)];
if (!(runs >= PARTS * 20 && dashboards >= 0)) throw new Error('--runs takes 200 or more, and --dashboards a number');
const runsPerPart = runs / PARTS;
const options: LoadOptions = {
  cluster: flags.cluster,
  dashboards,
  // Few enough to be reached within the first part, so that all parts have as much to keep.
  kept: Math.min(Number(flags.kept), Math.ceil(runsPerPart / 2)),
};

function columnsOf(timings: readonly Timing[]): object {
  const latenciesMs = timings.flatMap((timing) => timing.latenciesMs).sort((a, b) => a - b);
  return {
    'median, ms': Math.round(median(latenciesMs)),
    'p99, ms': Math.round(latenciesMs[Math.floor(latenciesMs.length * 0.99)] ?? Number.NaN),
    'CPU a run, ms': Math.round(median(timings.map(({ cpuPerRunMs }) => cpuPerRunMs))),
  };
}

async function soak(server: LoadedServer): Promise<void> {
  const rows: Record<number, object> = {};
  try {
    for (let part = 1; part <= PARTS; part++) {
      const timing = await server.runUntil(part * runsPerPart);
      rows[part] = { runs: server.ended(), ...(await server.read()), ...columnsOf([timing]) };
      console.error(`${part} of ${PARTS}: ${JSON.stringify(rows[part])}`);
    }
  } finally {
    console.log('Latency is that of a one-step run, from its submission to its end. Goal: every column is flat.');
    console.table(rows);
  }
}

/** A machine's pace drifts over an hour, which the parts alone cannot tell from wear. */
async function compareWithNew(used: LoadedServer): Promise<void> {
  const fresh = await startLoadedServer(options);
  try {
    await fresh.runUntil(2 * options.kept);
    const runsPerTurn = Math.max(20, runsPerPart / 20);
    const timings: Record<'used' | 'fresh', Timing[]> = { used: [], fresh: [] };
    for (let turn = 0; turn < TURNS; turn++) {
      timings.used.push(await used.runUntil(used.ended() + runsPerTurn));
      timings.fresh.push(await fresh.runUntil(fresh.ended() + runsPerTurn));
    }
    console.log('The same server and a new one, loaded in turns. Goal: they are alike.');
    console.table({ used: columnsOf(timings.used), new: columnsOf(timings.fresh) });
  } finally {
    await fresh.stop();
  }
}

const server = await startLoadedServer(options);
try {
  await soak(server);
  await compareWithNew(server);
} finally {
  await server.stop();
}
