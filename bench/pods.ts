// Real pods on the cluster that KUBECONFIG names: Headway, the floor of bare pods and, if given, a running Argo.
// Usage, after `npm run build`:
//   npx tsx bench/pods.ts [--only chain,loop] [--repeats N] [--argo URL --argo-namespace NS [--argo-pids 1,2]]
// Argo's token is read from ARGO_TOKEN. Progress is timed across clocks, so the cluster must be on this machine.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { testCluster } from '../e2e/cluster/support/cluster';
import { Installation } from '../e2e/cluster/support/replicas';
import { Client } from '../e2e/support/client';
import { median, TRIALS, type Trial } from './pods/trials';
import { PodWatch, WorkflowWatch } from './pods/watches';

/** So that an Argo which looks after every namespace leaves our workflows alone. */
const INSTANCE_ID = 'bench';

const text = { type: 'string' } as const;
const { values: flags } = parseArgs({
  options: { only: text, repeats: text, argo: text, 'argo-namespace': text, 'argo-pids': text },
});
const trials = Object.entries(TRIALS).filter(([name]) => flags.only?.split(',').includes(name) ?? true);
const table: Record<string, Record<string, string>> = {};

function note(row: string, column: string, value: string): void {
  table[row] = { ...table[row], [column]: value };
  console.error(`${row}, ${column}: ${value}`);
}

/** Each starts with no pod in the namespace, so that none pays for clearing away another's. */
async function measure(
  column: string,
  pods: PodWatch,
  run: (trial: Trial) => Promise<number> | undefined,
): Promise<void> {
  for (const [, trial] of trials) {
    const timesMs: number[] = [];
    for (let repeat = 0; repeat < Number(flags.repeats ?? 3); repeat++) {
      const ms = await run(trial);
      if (ms !== undefined) timesMs.push(ms);
      await pods.clear();
    }
    if (timesMs.length > 0) note(trial.title, column, `${(median(timesMs) / 1000).toFixed(2)} s`);
  }
}

async function measureServer(
  column: string,
  api: Client,
  pids: readonly (string | number | undefined)[],
): Promise<void> {
  const pods = await PodWatch.open(await testCluster(), api.namespace);
  const workflows = await WorkflowWatch.open(api);
  await measure(column, pods, async ({ onServer }) => {
    const ms = await onServer(workflows, pods);
    await workflows.clear();
    return ms;
  });
  workflows.close();
  await pods.close();
  const kibibytes = pids.map((pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]));
  const total = kibibytes.reduce((sum, each) => sum + each, 0);
  if (pids.length > 0) note('Memory afterwards', column, `${Math.round((total * 1024) / 1e6)} MB`);
}

const installation = await Installation.create();
try {
  const pods = await PodWatch.open(await testCluster(), installation.namespace);
  await measure('Bare pods', pods, ({ bare }) => bare?.(pods));
  await pods.close();
  const replica = await installation.start({ config: { instanceID: INSTANCE_ID } });
  await measureServer('Headway', replica.own, [replica.program.child.pid]);
} finally {
  await installation.remove();
}
if (flags.argo) {
  const argo = new Client(flags.argo, process.env.ARGO_TOKEN?.replace(/^Bearer /, '') ?? '', flags['argo-namespace']);
  await measureServer('Argo', argo, flags['argo-pids']?.split(',') ?? []);
}
console.table(table);
(await testCluster()).close();
