// Headway on KUBECONFIG's cluster, beside the floor of bare pods and any running Argo. See CONTRIBUTING.md.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { testCluster } from '@/testing/cluster/cluster';
import { Installation, type Replica } from '@/testing/cluster/replicas';
import type { Client } from '@/testing/product/client';
import { argoClient } from './cluster/argo-address';
import { busyProgressAgesMs } from './cluster/busy-progress';
import { playKubelet } from './cluster/kubelet';
import { POD_TRIALS } from './cluster/pod-trials';
import { SCALE_TRIALS } from './cluster/scale-trials';
import type { Trial } from './cluster/trial';
import { OURS_SELECTOR, PodWatch, UnfinishedError, WorkflowWatch } from './cluster/watches';
import { TRUE } from './support/specs';
import { median, timedMs, timeText } from './support/timing';
import { cpuMs, memoryMb, type Pids } from './support/usage';

/** So that an Argo which looks after every namespace leaves our workflows alone. */
const INSTANCE_ID = 'bench';
/** One client submits hundreds of workflows at once. */
const LIMITS = { openRequests: 2000, requestsPerSecond: 100_000 };

type Planned = Trial & { readonly repeats: number };

const text = { type: 'string' } as const;
const { values: flags } = parseArgs({
  options: { only: text, repeats: text, argo: { ...text, multiple: true }, 'argo-only': { type: 'boolean' } },
});
const client = await testCluster();
const hasNodes = (await client.request<{ items: object[] }>({ path: '/api/v1/nodes' })).items.length > 0;
const table: Record<string, Record<string, string>> = {};

/** The trials that `only` names. One that takes minutes is not repeated. */
function planOf({ only, repeats = '3' }: { only?: string; repeats?: string }): Planned[] {
  return Object.entries(hasNodes ? POD_TRIALS : SCALE_TRIALS)
    .filter(([name]) => only?.split(',').includes(name) ?? true)
    .map(([, trial]) => ({ ...trial, repeats: trial.isLong ? 1 : Number(repeats) }));
}

function note(row: string, column: string, value: string): void {
  table[row] = { ...table[row], [column]: value };
  console.error(`${row}, ${column}: ${value}`);
}

function noteMemory(row: string, column: string, pids: Pids): void {
  if (pids.length > 0) note(row, column, `${Math.round(memoryMb(pids, 'VmRSS'))} MB`);
}

/** Each repeat starts with nothing in the namespace, so that none pays for clearing away another's. */
async function measure(
  trial: Planned,
  run: () => Promise<number>,
  clear: () => Promise<void>,
  pids: Pids,
): Promise<string> {
  const [wall, cpu]: [number[], number[]] = [[], []];
  while (wall.length < trial.repeats) {
    const cpuBeforeMs = cpuMs(pids);
    try {
      wall.push(await run());
      cpu.push(cpuMs(pids) - cpuBeforeMs);
    } catch (error) {
      if (error instanceof UnfinishedError) return error.message;
      throw error;
    } finally {
      await clear();
    }
  }
  const showsCpu = !hasNodes && pids.length > 0;
  return `${timeText(median(wall))}${showsCpu ? `, CPU ${timeText(median(cpu))}` : ''}`;
}

async function measureFloor(column: string, pods: PodWatch): Promise<void> {
  const clear = (): Promise<void> => pods.clear();
  for (const trial of planOf(flags)) {
    const { bare } = trial;
    if (bare) note(trial.title, column, await measure(trial, () => bare(pods), clear, []));
  }
  await pods.close();
}

async function measureBareController(namespace: string): Promise<void> {
  const pods = await PodWatch.open(client, namespace);
  const controller = fork(new URL('cluster/bare-controller.ts', import.meta.url), [namespace]);
  await once(controller, 'message');
  for (const trial of planOf(flags)) {
    const { load } = trial;
    if (!load) continue;
    const run = (): Promise<number> =>
      timedMs(() => {
        controller.send(load);
        return once(controller, 'message');
      });
    note(trial.title, 'Bare controller', await measure(trial, run, () => pods.clear(), [controller.pid]));
  }
  controller.disconnect();
  await pods.close();
}

async function measureServer(column: string, api: Client, pids: Pids, trials: readonly Planned[]): Promise<void> {
  const pods = await PodWatch.open(client, api.namespace);
  const workflows = await WorkflowWatch.open(api, hasNodes ? 'changes' : 'ends');
  const clear = (): Promise<void> => workflows.clear().then(() => pods.clear());
  try {
    for (const trial of trials) {
      note(trial.title, column, await measure(trial, () => trial.onServer(workflows, pods), clear, pids));
    }
  } finally {
    workflows.close();
    await pods.close();
  }
  noteMemory('Memory afterwards', column, pids);
}

async function measureBusyProgress(replica: Replica): Promise<void> {
  const pods = await PodWatch.open(client, replica.own.namespace);
  const workflows = await WorkflowWatch.open(replica.own, 'ends');
  const agesMs = await busyProgressAgesMs(client, replica, workflows);
  const figure = `${timeText(median(agesMs))}, at most ${timeText(Math.max(...agesMs))}`;
  note('Progress in a busy run of 5,000, until drawn', 'Headway', figure);
  workflows.close();
  await workflows.clear().then(() => pods.clear());
  await pods.close();
}

async function measureHeadway(): Promise<void> {
  const installation = await Installation.create();
  try {
    const { namespace } = installation;
    await measureFloor('Bare pods', await PodWatch.open(client, namespace));
    // A pod needs one to get the shim.
    const init = { ...TRUE, name: 'init' };
    if (hasNodes) await measureFloor('With an init container', await PodWatch.open(client, namespace, [init]));
    else await measureBareController(namespace);
    const replica = await installation.start({ config: { instanceID: INSTANCE_ID, server: LIMITS } });
    const pids = [replica.program.child.pid];
    await measureServer('Headway', replica.own, pids, planOf(flags));
    await (await replica.own.fetch('/workflows')).text();
    noteMemory('Memory once a page has been opened', 'Headway', pids);
    if (!hasNodes && (flags.only?.split(',').includes('progress') ?? true)) await measureBusyProgress(replica);
  } finally {
    await installation.remove();
  }
}

/** As in http://127.0.0.1:2747/NAMESPACE?pids=CONTROLLER,SERVER, where `only` and `repeats` may stand too. */
function measureArgo(address: string): Promise<void> {
  const { searchParams } = new URL(address);
  const api = argoClient(address);
  const trials = planOf({ ...flags, ...Object.fromEntries(searchParams) });
  return measureServer(`Argo in ${api.namespace}`, api, searchParams.get('pids')?.split(',') ?? [], trials);
}

const kubelet = hasNodes ? undefined : await playKubelet(client, { labelSelector: OURS_SELECTOR });
if (!flags['argo-only']) await measureHeadway();
for (const address of flags.argo ?? []) await measureArgo(address);
console.table(table);
await kubelet?.stop();
client.close();
