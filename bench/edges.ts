// Sends a server manifests at the edge of each limit, and prints the longest stall of its event loop, in CPU time.
// Usage: npm run bench -- edges [PATTERN], or: npm run bench -- edges functions [PATTERN]
import { dumpYaml } from '@/lib/language/yaml/dump';
import { stringifyJson } from '@/lib/model/json-text';
import { type Client, isOver, nodesOf } from '@/testing/product/client';
import { startServer, type TestServer } from '@/testing/product/server';
import { tryFunctions } from './edges/functions';
import { type Door, TRIALS, type Trial } from './edges/trials';
import { probe, probeEnv } from './support/probe';
import { cpuMs } from './support/usage';

const GOAL_MS = 250;
const HEAP_MB = 2048;

async function post(api: Client, path: string, body: string | FormData): Promise<{ ok: boolean; text: string }> {
  const response = await api.fetch(path, { method: 'POST', body });
  return { ok: response.ok, text: await response.text() };
}

function formOf(yaml: string): FormData {
  const form = new FormData();
  for (const [n, text] of yaml.split(/^(?=---)/m).entries()) form.append('file', new Blob([text]), `${n}.yaml`);
  return form;
}

/** What went wrong in a run, once it has ended or waits for a person. */
async function failureOf(api: Client, name: string): Promise<string | undefined> {
  const run = await api.waitFor(name, (each) => isOver(each) || nodesOf(each).some((n) => n.templateName === 'hold'));
  await api.delete(name);
  if (!isOver(run) || run.status?.phase === 'Succeeded') return undefined;
  return [run.status, ...nodesOf(run)].map((each) => each?.message).join(' ');
}

/** Gives the refusal, if there is one. */
async function send(api: Client, door: Door, manifest: object | string): Promise<string | undefined> {
  if (door === 'submit' || door === 'lint') {
    const path = door === 'lint' ? api.workflows('lint') : api.workflows();
    const { ok, text } = await post(api, path, stringifyJson({ workflow: manifest }));
    if (!ok) return text;
    return door === 'lint' ? undefined : failureOf(api, JSON.parse(text).metadata.name);
  }
  const yaml = typeof manifest === 'string' ? manifest : dumpYaml(manifest);
  if (door === 'editor') {
    const { text } = await post(api, '/api/headway/draft', JSON.stringify({ text: yaml, namespace: api.namespace }));
    return /^\{"faults":\[(?!.*"severity":"error")/s.test(text) ? undefined : text;
  }
  const { ok, text } = await post(api, '/api/headway/apply', door === 'apply as files' ? formOf(yaml) : yaml);
  if (!ok) return text;
  if (door === 'apply twice') {
    const changed = await post(api, '/api/headway/apply?dryRun=true', yaml.replace('name: each', 'name: other'));
    return changed.text.includes('"change"') ? undefined : changed.text;
  }
  const last = JSON.parse(text).objects.at(-1);
  return last.kind === 'Workflow' ? failureOf(api, last.name) : undefined;
}

async function measure(server: TestServer, { name, make, doors, refusal }: Trial): Promise<void> {
  const manifest = make();
  const pids = [server.program.child.pid];
  const figures: string[] = [];
  for (const door of doors) {
    await probe(server.program);
    const beforeMs = cpuMs(pids);
    const said = await send(server.api, door, manifest);
    const { stallMs: ms } = await probe(server.program);
    figures.push(`${door} ${ms}${ms > GOAL_MS ? ' (!)' : ''} of ${cpuMs(pids) - beforeMs}`);
    if (refusal ? refusal.test(said ?? '') : said === undefined) continue;
    figures.push(`UNEXPECTED: ${said?.slice(-300) ?? 'accepted'}`);
    process.exitCode = 1;
  }
  console.log(`${name.padEnd(46)}${refusal ? 'refused ' : 'accepted'}  ${figures.join(', ')}`);
}

async function tryLimits(chosen: RegExp): Promise<void> {
  const server = await startServer({ env: probeEnv({ tickMs: 1, collects: false, maxHeapMb: HEAP_MB }) });
  try {
    console.log(`By route, in ms of CPU: the longest stall, of all that the server used. (!) is over ${GOAL_MS}.`);
    for (const trial of TRIALS) if (chosen.test(trial.name)) await measure(server, trial);
  } finally {
    await server.stop();
  }
}

const [first = '', second = ''] = process.argv.slice(2);
if (first === 'functions') tryFunctions(new RegExp(second));
else await tryLimits(new RegExp(first));
