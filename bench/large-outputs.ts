// Whether a large log or artifact holds up the server. Usage: npm run bench -- large-outputs [logs | artifacts]
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { LogMatches } from '@/lib/views/logs';
import { nodeCalled } from '@/testing/product/client';
import { manifest, script, shell, specOf } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';
import { grepCount, LOG_SOURCE, writeLog } from './support/huge-log';
import { probe, probeEnv } from './support/probe';
import { timedMs } from './support/timing';
import { cpuMs } from './support/usage';

const RUNS = '/api/headway/runs/default';
const FILES = 30_000;

const server = await startServer({ env: probeEnv() });
const { api } = server;
const rows: Record<string, object> = {};

async function trial(what: string, work: () => Promise<unknown>, more: object = {}): Promise<void> {
  await probe(server.program);
  const pids = [server.program.child.pid];
  const beforeMs = cpuMs(pids);
  const ms = Math.round(await timedMs(work));
  const cpu = cpuMs(pids) - beforeMs;
  rows[what] = { ms, 'CPU, ms': cpu, 'stall, ms': (await probe(server.program)).stallMs, ...more };
}

async function run(workflow: object): Promise<string> {
  const { metadata, status } = await api.waitFor((await api.submit(workflow)).metadata.name);
  if (status?.phase !== 'Succeeded') throw new Error(status?.message);
  return metadata.name;
}

async function download(path: string): Promise<void> {
  const response = await api.fetch(path);
  if (!response.ok) throw new Error(await response.text());
  await response.body?.pipeTo(new WritableStream());
}

async function search(name: string, q: string, regex: boolean, until: 'first' | 'all' = 'all'): Promise<void> {
  let page: LogMatches = { matches: [], next: '0:0:1' };
  while (page.next && (until === 'all' || page.matches.length === 0)) {
    const query = new URLSearchParams({ q, regex: String(regex), next: page.next });
    page = await api.call<LogMatches>('GET', `${RUNS}/${name}/logs/search?${query}`);
  }
}

async function logs(): Promise<void> {
  const name = await run(script('talk', LOG_SOURCE));
  const copy = writeLog();
  await trial('200 MB log: its last page', () => download(`${RUNS}/${name}/logs?nodeId=${name}`));
  await trial('  first match, in the middle', () => search(name, 'timed out', false, 'first'));
  for (const [q, regex] of [
    ['timed out', false],
    ['timed out after \\d+|very end$', true],
    ['(?i)ERROR.*refused', true],
    ['\\d{9}', true],
  ] as const)
    await trial(`  all of ${q}`, () => search(name, q, regex), { 'grep -c, CPU ms': grepCount(copy, q, regex) });
  rmSync(copy);
  await trial('  download', () => download(`${RUNS}/${name}/logs/download`));
  await trial('  argo logs --grep', () => download(`${api.workflows(name, 'log')}?grep=timed+out`));

  const empty = await run(script('empty', "head -c 3000000 /dev/zero | tr '\\0' '\\n'"));
  await trial('3 million empty lines: search', () => search(empty, '^\\S', true));
  await trial('  download them', () => download(`${RUNS}/${empty}/logs/download`));
  const long = await run(script('long', "head -c 400000 /dev/urandom | tr '\\0-\\177' a | tr -c a b | fold -w 65000"));
  await trial('lines of 64 KB: a pattern of 1,000 instructions', () => search(long, '[ab]*a[ab]{1000}\\d', true));
  await trial('  one of 15', () => search(long, 'a[ab]{11}\\d', true));
  await trial('  1,000 characters of text', () => search(long, `${'a'.repeat(999)}c`, false));
}

async function artifacts(): Promise<void> {
  const many = `mkdir /tmp/out && cd /tmp/out && seq ${FILES} | xargs touch`;
  for (const [what, source, archive] of [
    ['a file of 30 MB', 'head -c 30000000 /dev/urandom > /tmp/out', { none: {} }],
    [`${FILES} files in a tarball`, many, { tar: {} }],
    [`${FILES} files in a zip file`, many, { zip: {} }],
  ] as const) {
    const make = { ...shell('make', source), outputs: { artifacts: [{ name: 'out', path: '/tmp/out', archive }] } };
    const name = `a${randomUUID()}`;
    await trial(`${what}: saving`, () => run(manifest('Workflow', { name }, specOf(make))));
    const id = nodeCalled(await api.get(name), name)?.id;
    const preview = `${RUNS}/${name}/artifact-preview?nodeId=${id}&side=outputs&artifact=out`;
    await trial(`${what}: preview`, () => download(preview));
    await trial(`${what}: download`, () => download(`/artifacts/default/${name}/${id}/out`));
    const again = (await api.waitFor((await api.act(name, 'resubmit')).metadata.name)).metadata.name;
    await trial(`${what}: comparison`, () => download(`${RUNS}/${again}/comparison`));
  }
}

try {
  const named = process.argv.slice(2);
  for (const [name, part] of Object.entries({ logs, artifacts }))
    if (named.length === 0 || named.includes(name)) await part();
  console.log('Goals: a first match in 300 ms, all in 3 × grep, and no stall over 250 ms of CPU.');
  console.table(rows);
} finally {
  await server.stop();
}
