// Runs samples on a real Argo, on a cluster with no node, where this plays the kubelet and the executor.
import { setTimeout as sleep } from 'node:timers/promises';
import { type KubeClient, pathOf } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { ListWatch } from '@/controller/adapters/kubernetes/list-watch';
import { POD, type Pod, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { silentLog } from '@/controller/base/log';
import { ignoreCodes } from '@/lib/model/errors';
import { WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import { type Client, isOver, RefusedError, type ServedWorkflow } from '@/testing/product/client';
import { playKubelet } from '../cluster/kubelet';
import type { Sample } from './generate';
import { commandOf, manifestsOf, type Outcome, outcomeOf, refusal, resultOf } from './outcome';

/** A run in which nothing has changed for this long counts as stuck. */
const STUCK_AFTER_MS = 30_000;
const POLL_MS = 100;
/** Argo's server and controller learn of a template through a watch. */
const TEMPLATE_LAG_MS = 2000;

interface Watched {
  workflow?: ServedWorkflow;
  changedMs: number;
  readonly commands: Map<string, string>;
}

export class ArgoSide {
  private readonly runs = new Map<string, Watched>();
  private readonly watches: { stop(): Promise<void> }[] = [];

  constructor(
    private readonly cluster: KubeClient,
    private readonly api: Client,
  ) {}

  async start(): Promise<void> {
    const { namespace } = this.api;
    const put = (workflow: ServedWorkflow): void => {
      const watched = this.runs.get(workflow.metadata.name);
      if (watched) Object.assign(watched, { workflow, changedMs: performance.now() });
    };
    const sink = { listed: ({ items }: { items: ServedWorkflow[] }) => items.forEach(put), put, deleted() {} };
    const watch = new ListWatch(this.cluster, WORKFLOW, sink, { namespace, log: silentLog });
    await watch.start();
    this.watches.push(
      watch,
      await playKubelet(this.cluster, {
        namespace,
        labelSelector: LABEL.workflow,
        resultOf: (pod) => this.resultOf(pod),
      }),
    );
  }

  async stop(): Promise<void> {
    await Promise.all(this.watches.map((watch) => watch.stop()));
  }

  async run(sample: Sample): Promise<Outcome> {
    const { workflow, library } = manifestsOf(sample);
    const key = { namespace: this.api.namespace, name: workflow.metadata.name ?? '' };
    const watched: Watched = { changedMs: performance.now(), commands: new Map() };
    this.runs.set(key.name, watched);
    try {
      if (library)
        await this.cluster.create(WORKFLOW_TEMPLATE, { ...library, metadata: key }).then(() => sleep(TEMPLATE_LAG_MS));
      const submitted = await this.api.submit(workflow);
      while (!isOver(watched.workflow ?? submitted) && performance.now() - watched.changedMs < STUCK_AFTER_MS)
        await sleep(POLL_MS);
      const last = watched.workflow ?? submitted;
      return outcomeOf(last, watched.commands, isOver(last) ? undefined : 'Stuck');
    } catch (error) {
      if (error instanceof RefusedError && error.status === 400) return refusal(error.message);
      throw error;
    } finally {
      this.runs.delete(key.name);
      await this.remove(key);
    }
  }

  private resultOf({ metadata: { labels, annotations }, spec }: Stored<Pod>): ReturnType<typeof resultOf> {
    const main = spec.containers.find(({ name }) => name === 'main') ?? {};
    const variables = [...(spec.initContainers ?? []), ...spec.containers].flatMap(({ env }) => env ?? []);
    const variable = (wanted: string): string => String(variables.find(({ name }) => name === wanted)?.value);
    const nodeName = annotations?.[ANNOTATION.nodeName] ?? '';
    this.runs.get(labels?.[LABEL.workflow] ?? '')?.commands.set(nodeName, commandOf(main));
    return resultOf(
      nodeName,
      main,
      JSON.parse(variable('ARGO_TEMPLATE')),
      variable('ARGO_INCLUDE_SCRIPT_OUTPUT') === 'true',
    );
  }

  /** Such a cluster has no garbage collector. */
  private async remove(key: { namespace: string; name: string }): Promise<void> {
    for (const kind of [WORKFLOW, WORKFLOW_TEMPLATE]) {
      await this.cluster.request({ method: 'DELETE', path: pathOf(kind, key) }).catch(ignoreCodes('NotFound'));
    }
    for (const kind of [POD, TASK_RESULT]) {
      const query = { labelSelector: `${LABEL.workflow}=${key.name}` };
      await this.cluster.request({ method: 'DELETE', path: pathOf(kind, { namespace: key.namespace }), query });
    }
  }
}
