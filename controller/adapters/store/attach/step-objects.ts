import type { Kind } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { NodeId } from '@/lib/model/node';
import { type KubeObject, keyText, type Stored } from '@/lib/model/objects';
import type { KubeClient } from '../../kubernetes/client';
import { ListWatch, type WatchOptions } from '../../kubernetes/list-watch';

const NONE: ReadonlyMap<NodeId, never> = new Map<NodeId, never>();

export interface StepObjectOptions<T extends KubeObject, Summary> extends WatchOptions {
  readonly nodeIdOf: (object: Stored<T>) => NodeId | undefined;
  /** Extracts what is cached of an object. */
  readonly summarize: (object: Stored<T>, earlier: Summary | undefined) => Summary;
  readonly onChange?: (runKey: string) => void;
  readonly onRemoval?: (runKey: string) => void;
}

/** Watches the objects of one kind that Argo makes for each step, and indexes them by run and node. */
export class StepObjects<T extends KubeObject, Summary> {
  readonly watch: ListWatch<T>;
  private byRun = new Map<string, Map<NodeId, Summary>>();

  constructor(
    client: KubeClient,
    kind: Kind<T>,
    private readonly options: StepObjectOptions<T, Summary>,
  ) {
    const sink = {
      listed: ({ items }: { items: Stored<T>[] }) => {
        const earlier = this.byRun;
        this.byRun = new Map();
        for (const item of items) this.index(item, true, earlier);
      },
      put: (object: Stored<T>) => this.index(object, true),
      deleted: (object: Stored<T>) => this.index(object, false),
    };
    this.watch = new ListWatch(client, kind, sink, { ...options, labelSelector: LABEL.workflow });
  }

  of(runKey: string): ReadonlyMap<NodeId, Summary> {
    return this.byRun.get(runKey) ?? NONE;
  }

  private index(object: Stored<T>, exists: boolean, earlier = this.byRun): void {
    const { nodeIdOf, summarize, onChange, onRemoval } = this.options;
    const { namespace, labels } = object.metadata;
    const runKey = keyText({ namespace, name: labels?.[LABEL.workflow] ?? '' });
    const nodeId = nodeIdOf(object);
    if (!nodeId) return;
    const summaries = this.byRun.get(runKey) ?? new Map<NodeId, Summary>();
    if (exists) summaries.set(nodeId, summarize(object, earlier.get(runKey)?.get(nodeId)));
    else summaries.delete(nodeId);
    if (summaries.size > 0) this.byRun.set(runKey, summaries);
    else this.byRun.delete(runKey);
    (exists ? onChange : onRemoval)?.(runKey);
  }
}
