import { onTestFinished } from 'vitest';
import { freshNamespace, testCluster } from '@/e2e/cluster/support/cluster';
import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import type { KubeClient } from '../../kubernetes/client';
import { silentLog } from '../../loop/log';
import type { Subject } from '../contract/subject';
import type { RunStore } from '../store';
import { openKubeStore } from '.';
import type { Scope } from './scope';

export async function openSubject(): Promise<Subject> {
  const namespace = await freshNamespace();
  const options = { scope: { namespace }, log: silentLog, nodeEvents: false };
  return { store: await openKubeStore(await testCluster(), options), namespace };
}

/** One replica's runs, closed when the test ends. */
export async function openReplica(scope: Scope, client?: KubeClient): Promise<RunStore> {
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
