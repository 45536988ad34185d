import { onTestFinished } from 'vitest';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { openKubeStore } from '@/controller/adapters/store/kubernetes';
import type { WatchScope } from '@/controller/adapters/store/kubernetes/scope';
import { silentLog } from '@/controller/base/log';
import type { RunStore } from '@/controller/ports/store';
import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { freshNamespace, testCluster } from '@/testing/cluster/cluster';
import type { Subject } from './subject';

export async function openSubject(): Promise<Subject> {
  const namespace = await freshNamespace();
  const options = { scope: { namespace }, log: silentLog, nodeEvents: false };
  return { store: await openKubeStore(await testCluster(), options), namespace };
}

/** One replica's runs, closed when the test ends. */
export async function openReplica(scope: WatchScope, client?: KubeClient): Promise<RunStore> {
  const store = await openKubeStore(client ?? (await testCluster()), { scope, log: silentLog, nodeEvents: false });
  onTestFinished(() => store.close());
  return store.runs;
}

/** What must be the same on every replica. */
export function contentOf(run: Run | undefined): { status?: Run['status']; nodes: Record<string, RunNode> } {
  return {
    status: run?.status,
    nodes: Object.fromEntries([...(run?.nodes.all() ?? [])].map((node) => [node.id, node])),
  };
}
