// An API server by itself deletes nothing along with its owner, and Headway leaves a run's chunks to that.
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { WORKFLOW_CHUNK } from '@/controller/adapters/store/kubernetes/chunks';

const SWEEP_MS = 60_000;

/** Gives the function that stops it. */
export function playGarbageCollector(client: KubeClient, namespace: string): () => void {
  async function sweep(): Promise<void> {
    for (const { metadata } of (await client.list(WORKFLOW_CHUNK, { namespace })).items) {
      const [owner] = metadata.ownerReferences ?? [];
      if (owner && !(await client.get(WORKFLOW, { namespace, name: owner.name })))
        await client.delete(WORKFLOW_CHUNK, metadata);
    }
  }
  const timer = setInterval(sweep, SWEEP_MS);
  return () => clearInterval(timer);
}
