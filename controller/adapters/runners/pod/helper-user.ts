import { LRUCache } from 'lru-cache';
import { pathOf } from '../../kubernetes/client';
import { POD, type Pod, type PodSpec } from '../../kubernetes/pod-kinds';
import { needsUser, withHelperUser } from './build/security';
import type { PodContext } from './context';
import { executorImageOf } from './layout';
import { holdAfter } from './refusals';

/** Gives our containers a uid, unless the platform assigns one: OpenShift refuses a uid outside the namespace's range. */
export class HelperUser {
  /** By namespace and service account. */
  private readonly isAssigned = new LRUCache<string, boolean>({ max: 1000, ttl: 600_000 });

  constructor(private readonly context: PodContext) {}

  /** With `podUser`, that is the uid, and all of the pod gets it. Rejects if the pod has to wait. */
  async settle({ metadata, spec }: Pod, podUser?: number): Promise<PodSpec> {
    const image = executorImageOf(this.context.config);
    if (!needsUser(spec, image)) return spec;
    const key = `${metadata.namespace}/${spec.serviceAccountName}`;
    if (!this.isAssigned.has(key)) {
      // A policy that wants a uid refuses the trial. Any other lasting refusal shows when the pod is created.
      const admitted = await this.admitted({ metadata, spec }).catch((error) => {
        if (holdAfter(error)) throw error;
      });
      if (admitted) this.isAssigned.set(key, !needsUser(admitted, image));
    }
    if (this.isAssigned.get(key)) return spec;
    if (podUser === undefined) return withHelperUser(spec, image);
    return { ...spec, securityContext: { runAsUser: podUser, ...spec.securityContext } };
  }

  private async admitted({ metadata, spec }: Pod): Promise<PodSpec> {
    const pod = await this.context.client.request<Pod>({
      method: 'POST',
      path: pathOf(POD, { namespace: metadata.namespace }),
      query: { dryRun: 'All' },
      // The pod itself may exist already.
      body: {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...metadata, name: undefined, generateName: 'headway-' },
        spec,
      },
    });
    // A webhook may have moved the image to a mirror.
    const imageOf = new Map(
      [...(spec.initContainers ?? []), ...spec.containers].map(({ name, image }) => [name, image]),
    );
    const all = [...(pod.spec.initContainers ?? []), ...pod.spec.containers];
    return {
      ...pod.spec,
      initContainers: [],
      containers: all.map((each) => ({ ...each, image: imageOf.get(each.name) })),
    };
  }
}
