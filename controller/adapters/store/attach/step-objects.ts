import type { Kind } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { NodeId } from '@/lib/model/node';
import { type KubeObject, keyText, type Stored } from '@/lib/model/objects';
import type { KubeClient } from '../../kubernetes/client';
import { ListWatch, type WatchOptions } from '../../kubernetes/list-watch';

const NONE: ReadonlyMap<NodeId, never> = new Map<NodeId, never>();

export interface StepObjectOptions<T extends KubeObject, Fact> extends WatchOptions {
  readonly nodeIdOf: (object: Stored<T>) => NodeId | undefined;
  /** The little that is kept of an object. */
  readonly factOf: (object: Stored<T>, earlier: Fact | undefined) => Fact;
  readonly onChange?: (runKey: string) => void;
  readonly onRemoval?: (runKey: string) => void;
}

/** Watches the objects of one kind that Argo makes for each step, and files them by run and node. */
export class StepObjects<T extends KubeObject, Fact> {
  readonly watch: ListWatch<T>;
  private byRun = new Map<string, Map<NodeId, Fact>>();

  constructor(
    client: KubeClient,
    kind: Kind<T>,
    private readonly options: StepObjectOptions<T, Fact>,
  ) {
    const sink = {
      listed: ({ items }: { items: Stored<T>[] }) => {
        const earlier = this.byRun;
        this.byRun = new Map();
        for (const item of items) this.file(item, true, earlier);
      },
      put: (object: Stored<T>) => this.file(object, true),
      deleted: (object: Stored<T>) => this.file(object, false),
    };
    this.watch = new ListWatch(client, kind, sink, { ...options, labelSelector: LABEL.workflow });
  }

  of(runKey: string): ReadonlyMap<NodeId, Fact> {
    return this.byRun.get(runKey) ?? NONE;
  }

  private file(object: Stored<T>, exists: boolean, earlier = this.byRun): void {
    const { nodeIdOf, factOf, onChange, onRemoval } = this.options;
    const { namespace, labels } = object.metadata;
    const runKey = keyText({ namespace, name: labels?.[LABEL.workflow] ?? '' });
    const nodeId = nodeIdOf(object);
    if (!nodeId) return;
    const facts = this.byRun.get(runKey) ?? new Map<NodeId, Fact>();
    if (exists) facts.set(nodeId, factOf(object, earlier.get(runKey)?.get(nodeId)));
    else facts.delete(nodeId);
    if (facts.size > 0) this.byRun.set(runKey, facts);
    else this.byRun.delete(runKey);
    (exists ? onChange : onRemoval)?.(runKey);
  }
}
