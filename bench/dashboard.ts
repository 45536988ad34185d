// The run page's speed in Chromium, against the built product: `npm run build && npx tsx bench/dashboard.ts [part...]`.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import type { Call, Template } from '@/lib/model/template';
import { layOut } from '@/lib/views/graph/layout';
import { CARD_LIMIT, type CardShape } from '@/lib/views/graph/shape';
import { runOf } from '@/testing/browser/run-page';
import type { Client } from '@/testing/product/client';
import { shell } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';
import { openingMs, PATIENCE_MS, progressAgesMs, withPage } from './support/browser';
import { grepCount, LOG_SOURCE, writeLog } from './support/huge-log';
import { tap } from './support/live';
import { median, medianOf } from './support/timing';

const OPENINGS = 5;
const WATCH_MS = 10_000;
const HOUR_OF_CHANGES = 100 * 3600;

interface Bench {
  readonly api: Client;
  readonly page: Page;
}

function report(what: string, figure: string, goal?: string): void {
  console.log(`${what.padEnd(66)}${figure.padStart(12)}${goal ? `   goal: ${goal}` : ''}`);
}

function bash(name: string, source: string): Template {
  return { name, inputs: { parameters: [{ name: 'n' }] }, script: { image: 'bash', command: ['bash'], source } };
}

function loop(template: string, count: number): Call {
  return {
    name: template,
    template,
    withSequence: { count },
    arguments: { parameters: [{ name: 'n', value: '{{item}}' }] },
  };
}

async function start(api: Client, calls: readonly Call[], templates: readonly Template[]): Promise<string> {
  return (await api.submit(runOf('bench', [{ name: 'main', steps: [calls] }, ...templates]))).metadata.name;
}

async function untilEnded(api: Client, name: string): Promise<void> {
  const path = `${api.workflows(name)}?fields=status.finishedAt`;
  await until(`${name} to end`, async () => (await api.call('GET', path)).status?.finishedAt, PATIENCE_MS);
}

/** The median time from the start of navigation until `shown` is on the screen. */
async function opening({ api, page }: Bench, address: string, shown: Locator): Promise<string> {
  const url = `${api.url}/workflows/${api.namespace}/${address}`;
  return `${Math.round(await medianOf(OPENINGS, () => openingMs(page, url, shown)))} ms`;
}

/** It reports progress every `seconds`, and starts no process to do so. */
function ticker(seconds: number): Template {
  const source = `exec 3<> <(:); for ((i = 1; ; i++)); do echo "$i/1000000" >> "$ARGO_PROGRESS_FILE"; read -t ${seconds} -u 3; done`;
  return bash('tick', source);
}

/** Of one loop's steps, 100 each report once a second, and 9,900 wait for a slot, which is the page's dearest state. */
async function hugeRun(bench: Bench): Promise<void> {
  const { api, page } = bench;
  const name = await start(api, [loop('tick', 10_000)], [ticker(1)]);
  await tap(api, name, (changes) => changes > 1000);
  report(
    '10,000 nodes: open until the graph is drawn',
    await opening(bench, name, page.getByText('10,000 active')),
    '1500 ms',
  );
  for (const view of ['graph', 'tree', 'timeline']) {
    await page.goto(`${api.url}/workflows/${api.namespace}/${name}?view=${view}`);
    await page.getByRole('button', { name: 'Unfold tick', exact: true }).click();
    await sleep(2000);
    const tasks = await page.evaluateHandle(() => {
      const durations: number[] = [];
      new PerformanceObserver((list) => durations.push(...list.getEntries().map((task) => task.duration))).observe({
        type: 'longtask',
      });
      return durations;
    });
    const untilMs = Date.now() + WATCH_MS;
    const { changes, bytes } = await tap(api, name, () => Date.now() > untilMs);
    const longestMs = Math.max(0, ...(await tasks.jsonValue()));
    const rate = Math.round((changes / WATCH_MS) * 1000);
    report(
      `  ${view}, unfolded, ${rate} changes a second: longest task`,
      longestMs ? `${longestMs} ms` : '< 50 ms',
      '100 ms',
    );
    if (view === 'graph') report('  one change on the wire', `${Math.round(bytes / changes)} B`, '1000 B');
  }
  await page.goto('about:blank');
  await api.act(name, 'terminate');
  await untilEnded(api, name);
}

/** A step reports the time as its progress, so the page can tell how old each report is when it is drawn. */
async function freshness({ api, page }: Bench): Promise<void> {
  const source = `while sleep 0.33; do echo "$(date +%s%3N)/${10 ** 14}" >> "$ARGO_PROGRESS_FILE"; done`;
  const name = await start(api, [loop('clock', 1)], [bash('clock', source)]);
  await page.goto(`${api.url}/workflows/${api.namespace}/${name}`);
  const agesMs = await progressAgesMs(page, 'clock(0:0)', () => sleep(WATCH_MS));
  report('a step reports progress: until it is drawn', `${median(agesMs)} ms`, '250 ms');

  const status = page.getByRole('status', { name: 'Status' });
  const timesMs: number[] = [];
  for (let round = 0; round < OPENINGS; round++) {
    const startMs = performance.now();
    await api.act(name, 'suspend');
    while ((await status.textContent()) !== 'Suspended') await sleep(5);
    timesMs.push(performance.now() - startMs);
    await api.act(name, 'resume');
    await status.getByText('Running').waitFor();
  }
  report('a run is suspended: from the request until it is drawn', `${Math.round(median(timesMs))} ms`, '250 ms');
  await api.act(name, 'terminate');
}

async function failures(bench: Bench): Promise<void> {
  const item = bash(
    'item',
    'case {{inputs.parameters.n}} in 17|5000|9999) echo "bad row {{inputs.parameters.n}}"; exit 3;; esac',
  );
  const name = await start(bench.api, [loop('item', 10_000)], [item]);
  await untilEnded(bench.api, name);
  const first = async (): Promise<number> => {
    // So that the server has not opened it before either.
    await server.restart();
    const url = `${server.url}/workflows/${bench.api.namespace}/${name}`;
    return withPage(server, (page) => openingMs(page, url, page.getByText('bad row 9999')));
  };
  const firstMs = Math.round(await medianOf(OPENINGS, first));
  report('3 of 10,000 items failed: first opening, until their lines show', `${firstMs} ms`, '1500 ms');
  report('  a later opening', await opening(bench, name, bench.page.getByText('bad row 9999')));
}

async function hugeLog(bench: Bench): Promise<void> {
  const { api, page } = bench;
  const { name } = (await api.submit(runOf('bench', [shell('talk', LOG_SOURCE)]))).metadata;
  await untilEnded(api, name);
  const lastLine = page.getByRole('log').getByText('the very end');
  report('200 MB log: open at its end', await opening(bench, `${name}?nodeId=${name}&panel=logs`, lastLine), '1000 ms');
  const copy = writeLog();
  const grepMs = grepCount(copy, 'timed out', false);
  rmSync(copy);
  await page.getByRole('textbox', { name: 'Search the log' }).fill('timed out');
  const startMs = performance.now();
  for (const [what, shown, goal] of [
    ['  from typing until the match in its middle shows', page.getByText('1 matching line'), '300 ms'],
    ['  until all of it is searched', page.getByText('1 matching line', { exact: true }), `3 × grep's ${grepMs} ms`],
  ] as const) {
    while (!(await shown.isVisible())) await sleep(10);
    report(what, `${Math.round(performance.now() - startMs)} ms`, goal);
  }
}

/** As many changes as an hour brings at 100 a second, sent as fast as 100 steps can make them. */
async function memory({ api, page }: Bench): Promise<void> {
  const name = await start(api, [loop('tick', 100)], [ticker(0.05)]);
  await page.goto(`${api.url}/workflows/${api.namespace}/${name}?view=tree&q=tick`);
  const devtools = await page.context().newCDPSession(page);
  const parts = 10;
  for (let part = 1; part <= parts; part++) {
    await tap(api, name, (changes) => changes >= HOUR_OF_CHANGES / parts);
    await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize } = await devtools.send('Runtime.getHeapUsage');
    report(`heap after ${(part * HOUR_OF_CHANGES) / parts} changes`, `${(usedSize / 1e6).toFixed(1)} MB`, 'flat');
  }
  await api.act(name, 'terminate');
}

/** The most cards that are ever drawn, each after three others from anywhere before it. */
async function layout(): Promise<void> {
  const main = Array.from({ length: CARD_LIMIT }, (_, index): CardShape => {
    const after = new Set(
      [1, 7, 31].map((stride) => String(((index * stride * stride + stride) % 293) % Math.max(1, index))),
    );
    return { id: String(index), after: index > 0 ? [...after] : [], form: 'card', children: [], cells: 0 };
  });
  const startMs = performance.now();
  const { wires } = layOut({ main, lane: [] });
  report(
    `layout of ${CARD_LIMIT} cards and ${wires.length} wires, cold`,
    `${Math.round(performance.now() - startMs)} ms`,
  );
}

const PARTS = { layout, freshness, hugeRun, failures, hugeLog, memory };
const named = process.argv.slice(2);
const server = await startServer({ config: { local: { maxRunningSteps: 100 } } });
try {
  await withPage(server, async (page) => {
    for (const [name, part] of Object.entries(PARTS)) {
      if (named.length === 0 || named.includes(name)) await part({ api: server.api, page });
    }
  });
} finally {
  await server.stop();
}
