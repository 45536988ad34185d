// Runs one workflow of very many nodes on KUBECONFIG's API server, with this script playing the kubelet.
//   npm run build && kubectl apply -k deploy/crds && npx tsx bench/cluster-scale.ts [steps] [parallelism]
// The cluster must have no kubelet of its own.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type KubeClient } from '@/controller/kubernetes/client';
import { WORKFLOW } from '@/controller/kubernetes/kinds';
import { ListWatch } from '@/controller/kubernetes/list-watch';
import { silentLog } from '@/controller/loop/log';
import { POD, type Pod, SERVICE_ACCOUNT } from '@/controller/runner/pod/kinds';
import { WORKFLOW_CHUNK } from '@/controller/store/kubernetes/chunks';
import { nodesOf } from '@/e2e/support/client';
import { startServer } from '@/e2e/support/server';
import type { Stored } from '@/lib/model/objects';

const [steps = 20_000, parallelism = 500] = process.argv.slice(2).map(Number);
const POLL_MS = 2000;

function playKubelet(client: KubeClient, namespace: string): { watch: ListWatch<Pod>; seen: Set<string> } {
  const seen = new Set<string>();
  const finish = ({ metadata }: Stored<Pod>): void => {
    if (seen.has(metadata.uid)) return;
    seen.add(metadata.uid);
    client
      .patch(POD, metadata, { status: { phase: 'Succeeded' } }, { subresource: 'status' })
      .catch((error) => console.error(`${metadata.name}: ${error}`));
  };
  const sink = { listed: ({ items }: { items: Stored<Pod>[] }) => items.forEach(finish), put: finish, deleted() {} };
  return { watch: new ListWatch(client, POD, sink, { namespace, log: silentLog }), seen };
}

const client = await connect();
const { name: namespace } = (
  await client.create(
    { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false },
    { metadata: { generateName: 'scale-' } },
  )
).metadata;
await client.create(SERVICE_ACCOUNT, { metadata: { namespace, name: 'default' } });
const kubelet = playKubelet(client, namespace);
await kubelet.watch.start();
const server = await startServer({ args: ['--mode', 'cluster'], config: { namespace } });
const api = server.api.in(namespace);
const key = { namespace, name: 'large' };

const startedMs = performance.now();
await api.submit({
  metadata: { name: key.name },
  spec: {
    entrypoint: 'main',
    parallelism,
    podGC: { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' },
    templates: [
      { name: 'main', steps: [[{ name: 'work', template: 'work', withSequence: { count: String(steps) } }]] },
      { name: 'work', container: { image: 'busybox', command: ['true'] } },
    ],
  },
});
let stored = await client.get(WORKFLOW, key);
for (; !stored?.status?.finishedAt; stored = await client.get(WORKFLOW, key)) await sleep(POLL_MS);
const seconds = (performance.now() - startedMs) / 1000;
const usage = execFileSync('ps', ['-o', 'time=,rss=', '-p', String(server.program.child.pid)], { encoding: 'utf8' });
const [cpuTime, residentKiB] = usage.trim().split(/\s+/);

await server.restart();
console.table({
  phase: stored.status.phase,
  seconds: Math.round(seconds),
  "Headway's CPU time": cpuTime,
  "Headway's memory at the end, MiB": Math.round(Number(residentKiB) / 1024),
  'pods created': kubelet.seen.size,
  'writes of the Workflow': stored.metadata.generation,
  'size of the Workflow, kB': Math.round(JSON.stringify(stored).length / 1000),
  'its nodes are in': ['nodes', 'compressedNodes'].find((field) => field in (stored.status ?? {})) ?? 'chunks only',
  chunks: (await client.list(WORKFLOW_CHUNK, { namespace })).items.length,
  'nodes that the API gives after a restart': nodesOf(await api.get(key.name)).length,
});
await server.stop();
await kubelet.watch.stop();
client.close();
