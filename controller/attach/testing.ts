import { onTestFinished } from 'vitest';
import { testCluster } from '@/e2e/cluster/support/cluster';
import type { KubeClient } from '../kubernetes/client';
import { silentLog } from '../loop/log';
import type { RunStore } from '../store/store';
import { openAttachStore } from './store';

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
