import { onTestFinished } from 'vitest';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { openAttachStore } from '@/controller/adapters/store/attach/store';
import { silentLog } from '@/controller/base/log';
import type { RunStore } from '@/controller/ports/store';
import { testCluster } from '@/testing/cluster/cluster';

/** Closed when the test ends. */
export async function attachTo(namespace: string, graceMs: number, client?: KubeClient): Promise<RunStore> {
  const store = await openAttachStore(client ?? (await testCluster()), {
    scope: { namespace },
    log: silentLog,
    graceMs,
  });
  onTestFinished(() => store.close());
  return store.runs;
}
