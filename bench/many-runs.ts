// How lists, searches, start-up and a new run fare with many finished runs in a local data folder.
// Usage: npm run build && npx tsx bench/many-runs.ts [COUNT] [FOLDER].
// A folder that is given is filled once, and kept; each use deletes a hundredth of its runs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { Backend } from '@/controller/start/backend';
import { openLocal } from '@/controller/start/local';
import { midnightsUpTo } from '@/lib/catalog/trends';
import { LABEL } from '@/lib/model/labels';
import { hasEnded } from '@/lib/model/phases';
import { FACETS, type RunFilter, SORT_KEYS } from '@/lib/model/run-query';
import { startServer, type TestServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';
import { withPage } from './support/browser';
import { probe, probeEnv } from './support/probe';
import { oneStep } from './support/specs';
import { RUN_SPACING_MS, storeRuns } from './support/stored-runs';
import { median, medianOf, timedMs } from './support/timing';

const REPEATS = 9;
const PAGE = 50;
const DELETED_SHARE = 0.01;

const FILTERS: Readonly<Record<string, RunFilter>> = {
  'no filter': {},
  'two phases': { phases: ['Failed', 'Error'] },
  namespace: { namespaces: ['team-3'] },
  template: { templates: ['train-model'] },
  'label, no match': { labelSelector: 'team=nobody' },
  'three labels': { labelSelector: `team in (a1,a2),${LABEL.completed}=true,!draft` },
  'parameter, one match': { parameters: { day: 'day-7' } },
  'text, most match': { text: 'day' },
  'text, one match': { text: 'day-77777' },
  'text, no match': { text: 'no-such-word' },
  'three words': { text: 'ingest region-3 exit' },
};

const QUERIES = ['', 'phase:failed param.region=region-3', 'template:train-model', 'ingest region-3 exit'];

const TREND_QUERIES = ['template:train-model', 'namespace:team-3 label:team=a3', ''];

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  return Number((await medianOf(REPEATS, () => timedMs(work))).toFixed(1));
}

async function start(dataDir: string): Promise<Backend> {
  const backend = await openLocal({
    mode: 'local',
    runtime: 'process',
    config: {},
    clock: systemClock,
    log: silentLog,
    dataDir,
  });
  await backend.start();
  return backend;
}

function runOneStep({ ports: { store } }: Backend): Promise<void> {
  return new Promise((resolve, reject) => {
    const unwatch = store.runs.watch(({ run }) => {
      if (!hasEnded(run.status.phase)) return;
      unwatch();
      if (run.status.phase === 'Succeeded') resolve();
      else reject(new Error(run.status.message));
    });
    store.runs.create({ metadata: { namespace: 'default', generateName: 'new-' }, spec: oneStep() }).catch(reject);
  });
}

async function measure(dataDir: string): Promise<Record<string, number>> {
  const times: Record<string, number> = {
    'start and stop': await medianMs(async () => (await start(dataDir)).close()),
  };
  const backend = await start(dataDir);
  const { allRuns } = backend.ports;
  times['a new run of one step'] = await medianMs(() => runOneStep(backend));
  for (const [name, filter] of Object.entries(FILTERS)) {
    times[`page: ${name}`] = await medianMs(() => allRuns.list({ ...filter, limit: PAGE }));
    times[`counts: ${name}`] = await medianMs(() => allRuns.count(filter));
  }
  for (const by of SORT_KEYS)
    times[`page: by ${by}`] = await medianMs(() => allRuns.list({ order: { by, descending: true }, limit: PAGE }));
  for (const facet of FACETS) times[`facet: ${facet}`] = await medianMs(() => allRuns.countBy(facet, {}));
  const midnightsMs = midnightsUpTo(Date.now(), 30);
  times['counts: each of 30 days'] = await medianMs(async () => {
    for (const [day, createdBeforeMs] of midnightsMs.slice(1).entries())
      await allRuns.count({ createdAfterMs: midnightsMs[day], createdBeforeMs });
  });
  await backend.close();
  return times;
}

/** Runs in the page: puts a query in the address, as a pause in typing does, and waits for the table to change. */
function timeSearch(query: string): Promise<number> {
  return new Promise((resolve) => {
    const startMs = performance.now();
    new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - startMs));
    }).observe(document.querySelector('tbody') ?? document.body, { childList: true });
    history.replaceState(null, '', `?${new URLSearchParams({ q: query }).toString()}`);
  });
}

/** Runs in the page: leaves for the trends by their link, or changes their query, and waits for both charts. */
async function timeTrends(query: string | undefined): Promise<number> {
  const startMs = performance.now();
  const selectors = ['Duration', 'Outcomes by day'].map((name) => `[aria-label="${name}"] svg a`);
  const before = selectors.map((each) => [...document.querySelectorAll(each)].at(-1)?.outerHTML);
  if (query === undefined) document.querySelector<HTMLElement>('nav a[href$="/trends"]')?.click();
  else history.replaceState(null, '', `?${new URLSearchParams({ q: query }).toString()}`);
  for (let marks = before; marks.some((mark) => !mark || before.includes(mark)); ) {
    await new Promise(requestAnimationFrame);
    marks = selectors.map((each) => [...document.querySelectorAll(each)].at(-1)?.outerHTML);
  }
  await new Promise(requestAnimationFrame);
  return performance.now() - startMs;
}

async function measureTrends(page: Page): Promise<Record<string, number>> {
  const times = { 'charts, at their first opening': Math.round(await page.evaluate(timeTrends, undefined)) };
  const samples = new Map<string, number[]>(TREND_QUERIES.map((query) => [query, []]));
  for (let repeat = 0; repeat < REPEATS; repeat++)
    for (const [query, timesMs] of samples) timesMs.push(await page.evaluate(timeTrends, query));
  const medians = [...samples].map(([query, timesMs]) => [
    `charts: ${query || 'no filter'}`,
    Math.round(median(timesMs)),
  ]);
  return { ...times, ...Object.fromEntries(medians) };
}

async function measurePage(server: TestServer, page: Page): Promise<Record<string, number>> {
  const times: Record<string, number> = {};
  await page.goto(server.url);
  await page.locator('[data-row-link]').first().waitFor();
  await probe(server.program);
  for (const query of QUERIES) {
    const ms = await medianOf(REPEATS, async () => {
      // Each query starts from an empty table, so that all its rows have to be drawn.
      await page.evaluate(timeSearch, 'name:nothing');
      return page.evaluate(timeSearch, query);
    });
    times[query || 'no filter'] = Math.round(ms);
  }
  const trends = await measureTrends(page);
  return { ...times, ...trends, 'the longest stall, of CPU': (await probe(server.program)).stallMs };
}

async function measureInChromium(dataDir: string): Promise<Record<string, number>> {
  const server = await startServer({ args: ['--data-dir', dataDir], env: probeEnv() });
  return withPage(server, (page) => measurePage(server, page)).finally(() => server.stop());
}

/** It deletes the oldest runs, so it comes last. */
async function measureStalls(dataDir: string): Promise<Record<string, object>> {
  const backend = await start(dataDir);
  const { Succeeded, Failed } = await backend.ports.allRuns.count({});
  const [newest] = (await backend.ports.allRuns.list({ namespaces: ['team-1'], limit: 1 })).runs;
  await backend.close();
  const maxRuns = Math.ceil((Succeeded + Failed) * (1 - DELETED_SHARE));
  const server = await startServer({
    args: ['--data-dir', dataDir],
    env: probeEnv(),
    config: { retention: { maxRuns } },
  });
  const { api } = server;
  const matching = (filter: RunFilter): Promise<unknown> => api.call('POST', '/api/headway/runs/matching', filter);
  const reader = await openSqliteStore(dataDir, { readOnly: true });
  const isTrimmed = async (): Promise<boolean> => {
    const { Succeeded, Failed } = await reader.history.count({});
    return Succeeded + Failed <= maxRuns;
  };
  const trials: Record<string, () => Promise<unknown>> = {
    [`start, and delete ${Succeeded + Failed - maxRuns} runs`]: () => until('retention', isTrimmed, 3_600_000),
    'export 5,000 runs': () => api.call('GET', '/api/v1/workflows/team-1'),
    'export 5,000 archived runs': () => api.call('GET', '/api/v1/archived-workflows'),
    'select 9,000 runs': () => matching({ createdAfterMs: (newest?.createdMs ?? 0) - 9000 * RUN_SPACING_MS }),
    'search them all': () => matching({ text: 'zq' }),
  };
  const rows: Record<string, object> = {};
  try {
    for (const [name, work] of Object.entries(trials))
      rows[name] = { ms: Math.round(await timedMs(work)), 'stall, ms': (await probe(server.program)).stallMs };
  } finally {
    await reader.close();
    await server.stop();
  }
  return rows;
}

const count = Number(process.argv[2] ?? 100_000);
const scratch = mkdtempSync(join(tmpdir(), 'headway-bench-'));
const fullDir = process.argv[3] ?? join(scratch, 'full');
storeRuns(fullDir, count);
const [empty, full] = [await measure(join(scratch, 'empty')), await measure(fullDir)];
console.table(
  Object.fromEntries(
    Object.keys(full).map((name) => [name, { 'empty, ms': empty[name], [`${count} runs, ms`]: full[name] }]),
  ),
);
console.log('In Chromium, from a query until its rows or charts are drawn, in ms (goal: 150):');
console.table(await measureInChromium(fullDir));
console.log('The longest stall of the event loop, in CPU time (goal: 250 ms):');
console.table(await measureStalls(fullDir));
rmSync(scratch, { recursive: true, force: true });
