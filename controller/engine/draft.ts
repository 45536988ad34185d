import { FRESH } from '@/lib/base/spread';
import { atOnce, collect, eachOf, type Work } from '@/lib/base/work';
import { sameData } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { NodeId, RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run, RunHead, RunPatch, RunStatus } from '@/lib/model/run';
import type { NodeTree } from '@/lib/model/tree';

/** A run being changed. It never touches the run that it started from, and finds what changed by comparison. */
export class Draft {
  run: Run;
  private readonly touched = new Set<NodeId>();
  private readonly removed = new Set<NodeId>();
  private readonly superseded = new Map<NodeId, RunNode>();

  constructor(
    private readonly before: Run,
    readonly nowMs: number,
  ) {
    this.run = before;
  }

  get nodes(): NodeTree {
    return this.run.nodes;
  }

  get status(): RunStatus {
    return this.run.status;
  }

  node(id: NodeId): RunNode {
    const node = this.nodes.get(id);
    if (!node) throw new Error(`the run has no node ${id}`);
    return node;
  }

  put(node: RunNode): RunNode {
    this.run = { ...this.run, nodes: this.nodes.apply([node]) };
    this.touched.add(node.id);
    return node;
  }

  update(id: NodeId, fields: Partial<RunNode>): RunNode {
    const node = this.node(id);
    const changes = (Object.keys(fields) as (keyof RunNode)[]).some((key) => !sameData(node[key], fields[key]));
    return changes ? this.put({ ...FRESH, ...node, ...fields }) : node;
  }

  /** A cursor only speeds a pass, so moving it is no reason to store a node: a big loop's row is large. */
  hint(id: NodeId, cursor: number): void {
    const node = this.node(id);
    if (cursor !== (node.cursor ?? 0)) this.run = { ...this.run, nodes: this.nodes.apply([{ ...node, cursor }]) };
  }

  /** With all that is inside it. */
  remove(id: NodeId): void {
    atOnce(this.removing(id));
  }

  *removing(id: NodeId): Work {
    const ids = [id].concat(yield* collect(this.nodes.descendants(id), (node) => node.id));
    this.run = { ...this.run, nodes: yield* this.nodes.applying([], ids) };
    yield* eachOf(ids, (each) => this.removed.add(each));
  }

  /** Removes a node, and keeps it as an earlier attempt in the state that it has now. */
  supersede(id: NodeId): void {
    for (const node of [this.node(id), ...this.nodes.descendants(id)]) this.superseded.set(node.id, node);
    this.remove(id);
  }

  setHead(head: Partial<RunHead>): void {
    this.run = { ...this.run, ...head };
  }

  setStatus(fields: Partial<RunStatus>): void {
    const status = { ...FRESH, ...this.status, ...fields };
    if (!sameData(status, this.status)) this.setHead({ status });
  }

  setMetadata(field: 'labels' | 'annotations', values: Readonly<Record<string, string>>): void {
    const { metadata } = this.run;
    const merged = { ...metadata[field], ...values };
    if (!sameData(merged, metadata[field] ?? {})) this.setHead({ metadata: { ...metadata, [field]: merged } });
  }

  /** Argo's clients select runs by these. */
  labelPhase(): void {
    const { phase } = this.status;
    this.setMetadata('labels', { [LABEL.phase]: phase, [LABEL.completed]: String(hasEnded(phase)) });
  }

  toPatch(): RunPatch {
    return atOnce(this.patching());
  }

  *patching(): Work<RunPatch> {
    const { before, run } = this;
    const stored = (node: RunNode | undefined): RunNode | undefined =>
      node?.cursor === undefined ? node : { ...node, cursor: undefined };
    const differs = (id: NodeId): boolean =>
      this.removed.has(id) || !sameData(stored(run.nodes.get(id)), stored(before.nodes.get(id)));
    return {
      before,
      after: sameData(run.status, before.status) ? { ...run, status: before.status } : run,
      changedIds: yield* collect(this.touched, (id) => (run.nodes.get(id) && differs(id) ? id : undefined)),
      retired: yield* collect(
        this.removed,
        (id) => before.nodes.get(id) && (this.superseded.get(id) ?? before.nodes.get(id)),
      ),
    };
  }
}
