// Times are taken from streams, because polling would use the processor that is being measured.
import { EventEmitter, once } from 'node:events';
import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import pLimit from 'p-limit';
import { WatchCache } from '@/controller/adapters/kubernetes/cache';
import { type KubeClient, pathOf } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { POD, type Pod, type PodContainer, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { linesOf } from '@/controller/adapters/kubernetes/transport';
import { isOver as hasPodEnded } from '@/controller/adapters/runners/pod/assess/container-facts';
import { silentLog } from '@/controller/base/log';
import { LABEL } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Container } from '@/lib/model/pod';
import { type Client, isOver, type ServedWorkflow } from '@/testing/product/client';

const PATIENCE_MS = 300_000;
const ANY = '*';
/** Marks the pods that are the bench's to wait for and to delete. */
export const OURS = { bench: 'pods' };
export const OURS_SELECTOR = 'bench=pods';
const ENDS_ONLY = `?listOptions.labelSelector=${LABEL.completed}=true&fields=result.object.metadata.name,result.object.status.phase,result.object.status.message`;

export class UnfinishedError extends Error {}

class Changes {
  private readonly emitter = new EventEmitter().setMaxListeners(0);

  announce(name: string): void {
    this.emitter.emit(name);
    this.emitter.emit(ANY);
  }

  /** With a name, it looks again only when the object of that name changes. */
  async until(holds: () => unknown, name = ANY): Promise<void> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!holds()) await once(this.emitter, name, { signal });
  }
}

export class PodWatch {
  private readonly changes = new Changes();
  private readonly cache: WatchCache<Pod>;

  private constructor(
    private readonly client: KubeClient,
    private readonly namespace: string,
    private readonly initContainers: readonly PodContainer[],
  ) {
    const selection = { namespace, labelSelector: OURS_SELECTOR, log: silentLog };
    this.cache = new WatchCache(client, POD, selection, ({ object }) => this.changes.announce(object.metadata.name));
  }

  static async open(
    client: KubeClient,
    namespace: string,
    initContainers: readonly PodContainer[] = [],
  ): Promise<PodWatch> {
    const watch = new PodWatch(client, namespace, initContainers);
    await watch.cache.start();
    return watch;
  }

  async run(container: Container): Promise<void> {
    const metadata = { namespace: this.namespace, generateName: 'bare-', labels: OURS };
    const spec = {
      restartPolicy: 'Never',
      initContainers: this.initContainers,
      containers: [{ ...container, name: 'main' }],
    };
    const { metadata: key } = await this.client.create(POD, { metadata, spec });
    await this.changes.until(() => this.cache.get(key)?.status?.phase === 'Succeeded', key.name);
  }

  /** Until the kubelet says that every pod of the workflow is in this state. */
  until(workflow: string, state: 'running' | 'ended'): Promise<void> {
    const holds = (pod: Pod): boolean => (state === 'ended' ? hasPodEnded(pod) : pod.status?.phase === 'Running');
    return this.changes.until(() =>
      [...this.cache.all()].filter(({ metadata }) => metadata.labels?.[LABEL.workflow] === workflow).every(holds),
    );
  }

  async clear(): Promise<void> {
    // A bare API server has no garbage collector, and gives up on a large deletion after a minute.
    for (const kind of [POD, TASK_RESULT, WORKFLOW]) {
      const [path, query] = [
        pathOf(kind, { namespace: this.namespace }),
        { labelSelector: OURS_SELECTOR, limit: 1000 },
      ];
      while ((await this.client.request<{ items?: object[] }>({ method: 'DELETE', path, query })).items?.length);
    }
    await this.changes.until(() => this.cache.all()[Symbol.iterator]().next().done);
  }

  close(): Promise<void> {
    return this.cache.stop();
  }
}

export class WorkflowWatch {
  private readonly changes = new Changes();
  private readonly latest = new Map<string, ServedWorkflow>();
  private readonly submitted = new Set<string>();
  private readonly closing = new AbortController();

  private constructor(
    readonly api: Client,
    private readonly query: string,
  ) {}

  /** With `ends`, it hears only of runs that have ended, so that watching a large run costs the server little. */
  static async open(api: Client, hears: 'changes' | 'ends'): Promise<WorkflowWatch> {
    await api.call('GET', api.workflows());
    const watch = new WorkflowWatch(api, hears === 'ends' ? ENDS_ONLY : '');
    // Argo sends the answer's headers only with its first event, so the stream is not waited for.
    watch.follow().catch((error: unknown) => {
      if (!watch.closing.signal.aborted) throw error;
    });
    return watch;
  }

  async submit(spec: WorkflowSpec): Promise<string> {
    const workflow = { metadata: { generateName: 'bench-' }, spec: { ...spec, podMetadata: { labels: OURS } } };
    const { name } = (await this.api.submit(workflow)).metadata;
    this.submitted.add(name);
    return name;
  }

  /** `holds` sees each version as it arrives. */
  until(name: string, holds: (workflow: ServedWorkflow) => unknown): Promise<void> {
    return this.changes.until(() => {
      const workflow = this.latest.get(name);
      return workflow && holds(workflow);
    }, name);
  }

  async run(spec: WorkflowSpec): Promise<void> {
    const name = await this.submit(spec);
    await this.until(name, isOver).catch(async () => {
      const { status } = await this.api.call('GET', `${this.api.workflows(name)}?fields=status.progress`);
      throw new UnfinishedError(`${status?.progress} done after ${PATIENCE_MS / 1000} s`);
    });
    const { phase, message } = this.latest.get(name)?.status ?? {};
    if (phase !== 'Succeeded') throw new Error(`${name} ended ${phase}: ${message}`);
  }

  async clear(): Promise<void> {
    await pLimit(16).map([...this.submitted], (name) => this.api.delete(name));
    this.submitted.clear();
  }

  close(): void {
    this.closing.abort();
  }

  private async follow(): Promise<void> {
    const { body } = await this.api.fetch(`/api/v1/workflow-events/${this.api.namespace}${this.query}`, {
      signal: this.closing.signal,
    });
    for await (const lines of linesOf(Readable.fromWeb(body as ReadableStream))) {
      for (const line of lines.filter((each) => each.trim())) {
        const { object }: { object: ServedWorkflow } = JSON.parse(line).result;
        this.latest.set(object.metadata.name, object);
        this.changes.announce(object.metadata.name);
      }
    }
  }
}
