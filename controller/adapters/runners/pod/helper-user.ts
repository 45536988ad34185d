import { LRUCache } from 'lru-cache';
import { pathOf } from '../../kubernetes/client';
import { POD, type Pod, type PodSpec } from '../../kubernetes/pod-kinds';
import { needsUser, withHelperUser, withInputsLoadedAsRoot } from './build/security';
import type { PodContext } from './context';
import { executorImageOf } from './layout';
import { holdAfter } from './refusals';

/** Chooses the uid of our containers by what the cluster admits, which a dry run shows. */
export class HelperUser {
  /** By namespace, service account and question. */
  private readonly answers = new LRUCache<string, boolean>({ max: 1000, ttl: 600_000 });

  constructor(private readonly context: PodContext) {}

  /** With `podUser`, that is the uid, and all of the pod gets it. Rejects if the pod has to wait. */
  async settle({ metadata, spec }: Pod, podUser?: number): Promise<PodSpec> {
    const image = executorImageOf(this.context.config);
    const asRoot = withInputsLoadedAsRoot(spec);
    if (asRoot && (await this.ask('admits root', { metadata, spec: asRoot }, () => true))) return asRoot;
    if (!needsUser(spec, image)) return spec;
    // OpenShift refuses a uid outside the namespace's range.
    if (await this.ask('assigns a uid', { metadata, spec }, (admitted) => !needsUser(admitted, image))) return spec;
    if (podUser === undefined) return withHelperUser(spec, image);
    return { ...spec, securityContext: { runAsUser: podUser, ...spec.securityContext } };
  }

  /** A refusal is a no, but is not remembered: it may be about something else in this one pod. */
  private async ask(question: string, pod: Pod, answer: (admitted: PodSpec) => boolean): Promise<boolean> {
    const key = `${pod.metadata.namespace}/${pod.spec.serviceAccountName}/${question}`;
    if (!this.answers.has(key)) {
      const admitted = await this.admitted(pod).catch((error) => {
        if (holdAfter(error)) throw error;
      });
      if (admitted) this.answers.set(key, answer(admitted));
    }
    return this.answers.get(key) ?? false;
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
