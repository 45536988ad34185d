// How lists, searches, start-up and a new run fare with many finished runs in a local data folder.
// Usage: npm run build && npx tsx bench/many-runs.ts [COUNT] [FOLDER].
// A folder that is given is filled once, and kept.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { Backend } from '@/controller/start/backend';
import { openLocal } from '@/controller/start/local';
import { LABEL } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type RunNode, TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { RunFilter } from '@/lib/model/run-query';
import { NodeTree } from '@/lib/model/tree';
import { startServer } from '@/testing/product/server';
import { LAUNCH_OPTIONS } from '../playwright.config';
import { median } from './support/timing';

const REPEATS = 9;
const PAGE = 50;
const TEMPLATES = ['nightly-report', 'ingest-orders', 'train-model', 'rebuild-index', 'send-invoices'];
const ONE_STEP: WorkflowSpec = {
  entrypoint: 'main',
  templates: [{ name: 'main', container: { image: 'busybox', command: ['true'] } }],
};

const FILTERS: Readonly<Record<string, RunFilter>> = {
  'no filter': {},
  'two phases': { phases: ['Failed', 'Error'] },
  namespace: { namespaces: ['team-3'] },
  template: { templates: ['train-model'] },
  'label, no match': { labelSelector: 'team=nobody' },
  'three labels': { labelSelector: `team in (a1,a2),${LABEL.completed}=true,!draft` },
  'parameter, one match': { parameters: { day: 'day-7' } },
  'text, most match': { text: 'day' },
  'text, no match': { text: 'no-such-word' },
  'three words': { text: 'ingest region-3 exit' },
};

const QUERIES = ['', 'phase:failed param.region=region-3', 'template:train-model', 'ingest region-3 exit'];

const TREND_QUERIES = ['template:train-model', 'namespace:team-3 label:team=a3', ''];

/** One run in four has lost its object, and is only in the history. */
async function fill(dataDir: string, count: number): Promise<void> {
  let nowMs = Date.now() - count * 10_000;
  const store = await openSqliteStore(dataDir, { clock: { now: () => nowMs } });
  const isFilled = (await store.runs.list({ limit: 1 })).runs.length > 0;
  for (let index = 0; index < count && !isFilled; index++, nowMs += 10_000) {
    const template = TEMPLATES[index % TEMPLATES.length] ?? '';
    const name = `${template}-${index.toString(36)}`;
    const failure = index % 11 === 0 && ({ phase: 'Failed', message: 'main: Error (exit code 1)' } as const);
    const outcome = { phase: 'Succeeded', ...failure, epoch: 0, startedMs: nowMs, finishedMs: nowMs + 5000 } as const;
    const node: RunNode = {
      ...outcome,
      id: name,
      name,
      displayName: name,
      type: 'Pod',
      parentId: TOP,
      role: 'child',
      index: 0,
    };
    const parameters = Object.entries({ day: `day-${index}`, region: `region-${index % 7}` }).map(([name, value]) => ({
      name,
      value,
    }));
    const labels = { team: `a${index % 20}`, [LABEL.workflowTemplate]: template, [LABEL.creator]: 'admin' };
    const run = await store.runs.create({
      metadata: { namespace: `team-${index % 8}`, name, labels },
      spec: { workflowTemplateRef: { name: template }, arguments: { parameters } },
      frozen: { spec: { ...ONE_STEP, arguments: { parameters } } },
      status: outcome,
      nodes: NodeTree.of([node]),
    });
    if (index % 4 === 0) await store.runs.delete(run.metadata);
  }
  await store.close();
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  }
  return Number(median(times).toFixed(1));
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
    store.runs.create({ metadata: { namespace: 'default', generateName: 'new-' }, spec: ONE_STEP }).catch(reject);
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

async function measureInChromium(dataDir: string): Promise<Record<string, number>> {
  const server = await startServer({ args: ['--data-dir', dataDir] });
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  const times: Record<string, number> = {};
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${server.url}/?token=${server.token}`);
    await page.locator('[data-row-link]').first().waitFor();
    for (const query of QUERIES) {
      const timesMs: number[] = [];
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        // Each query starts from an empty table, so that all its rows have to be drawn.
        await page.evaluate(timeSearch, 'name:nothing');
        timesMs.push(await page.evaluate(timeSearch, query));
      }
      times[query || 'no filter'] = Math.round(median(timesMs));
    }
    Object.assign(times, await measureTrends(page));
  } finally {
    await browser.close();
    await server.stop();
  }
  return times;
}

const count = Number(process.argv[2] ?? 100_000);
const scratch = mkdtempSync(join(tmpdir(), 'headway-bench-'));
const fullDir = process.argv[3] ?? join(scratch, 'full');
await fill(fullDir, count);
const [empty, full] = [await measure(join(scratch, 'empty')), await measure(fullDir)];
console.table(
  Object.fromEntries(
    Object.keys(full).map((name) => [name, { 'empty, ms': empty[name], [`${count} runs, ms`]: full[name] }]),
  ),
);
console.log('In Chromium, from a query until its rows or charts are drawn, in ms (goals: 100 and 300):');
console.table(await measureInChromium(fullDir));
rmSync(scratch, { recursive: true, force: true });
