import { eachOf, type Work } from '@/lib/base/work';
import type { Meter } from '@/lib/language/expr/budget';
import { freeNodeId } from '@/lib/model/names';
import { type NodeId, type NodeType, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { isCall } from '@/lib/model/tally';
import { Agenda, type Changed } from './agenda';
import { Draft } from './draft';
import { withEditedInputs } from './edited-inputs';
import { TemplateLibrary } from './library';
import { seededRandom } from './random';
import type { DecisionContext, Effect, MemoEntry, NodeSlot, Settings } from './types';

export type Evaluate = (pass: Pass, id: NodeId, changed: Changed) => void;

/** A pass that makes fewer nodes than this makes them in one go. */
const FEW_NEW_NODES = 100;
const NEW_NODES_PER_PAUSE = 10;

/** One call of `decide`: a draft that knows whom each change concerns, and wakes them. */
export class Pass extends Draft {
  readonly settings: Settings;
  readonly effects: Effect[] = [];
  readonly memos: MemoEntry[] = [];
  /** Whether `parallelism`, a suspension and the size of a pass hold steps back. */
  readonly isGated: boolean = true;
  visited = 0;
  created = 0;
  /** The work of its checks and expressions. */
  readonly meter: Meter = { steps: 0 };
  private readonly agenda = new Agenda();
  private readonly deferred: Work[] = [];
  private createdBeforeVisit = 0;
  private workflowSlotFreed = false;
  /** A call inside each has moved, which may free a slot, take one, or trip `failFast`. */
  private readonly changedBoundaries = new Set<NodeId | undefined>();

  constructor(
    run: Run,
    nowMs: number,
    { settings, references }: DecisionContext,
    private readonly evaluate: Evaluate,
    readonly library: TemplateLibrary = new TemplateLibrary(run.metadata.namespace, references),
  ) {
    super(run, nowMs);
    this.settings = settings;
  }

  override put(node: RunNode): RunNode {
    const previous = this.nodes.get(node.id);
    const activeSteps = this.nodes.tally(TOP).sums.activeSteps;
    super.put(node);
    if (previous?.phase === node.phase && previous.daemoned === node.daemoned && !previous.reopened) return node;
    this.wake(node.parentId, [node.id]);
    // A daemon outlives its group, so the template around it must be woken too.
    if (node.daemon) this.wake(node.boundaryId);
    if (this.nodes.tally(TOP).sums.activeSteps < activeSteps) this.workflowSlotFreed = true;
    if (isCall(node)) this.changedBoundaries.add(node.boundaryId);
    return node;
  }

  /** The id and epoch of a new node. */
  identify({ name }: NodeSlot, _type: NodeType): Pick<RunNode, 'id' | 'epoch'> {
    const { nodes, run, status } = this;
    const id = nodes.named(name)?.id ?? freeNodeId(run.metadata.name, name, (each) => nodes.get(each)?.name);
    return { id, epoch: status.epoch };
  }

  /** A new node with the inputs that a person gave it. They wait on a reopened node of its name. */
  withEdits(node: RunNode): RunNode {
    const earlier = this.nodes.get(node.id);
    return earlier?.reopened ? withEditedInputs(node, earlier.interventions) : node;
  }

  wake(id: NodeId | undefined, because: readonly NodeId[] | 'all' = []): void {
    const node = this.nodes.get(id);
    if (node && !hasEnded(node.phase)) this.agenda.add(this.nodes, node, because);
  }

  wakeAll(): void {
    this.defer(eachOf(this.nodes.group('open'), (id) => this.wake(id, 'all')));
  }

  /** For what may concern a great many nodes. It is done before the next node is taken from the agenda. */
  defer(work: Work): void {
    this.deferred.push(work);
  }

  /** A node with more children to start should wake itself and return, so that the pass can be paused. */
  get isDueToPause(): boolean {
    return this.created >= FEW_NEW_NODES && this.created - this.createdBeforeVisit >= NEW_NODES_PER_PAUSE;
  }

  /** Evaluates a node out of turn: a new one goes as far as it can before its next sibling is considered. */
  visit(id: NodeId, changed: Changed): void {
    this.visited += 1;
    this.evaluate(this, id, changed);
  }

  /** Evaluates nodes until none has anything left to react to. */
  *settle(): Work {
    for (;;) {
      for (let work = this.deferred.pop(); work; work = this.deferred.pop()) yield* work;
      this.wakeGateWaiters();
      const next = this.agenda.take();
      if (!next) return;
      this.createdBeforeVisit = this.created;
      this.visit(next.id, next.changed);
      yield;
    }
  }

  /** For expressions. The numbers depend on the run, the time and `purpose` alone, so that a pass can be replayed. */
  timeAndRandom(purpose: string): { nowMs: number; random: () => number; meter?: Meter } {
    const { nowMs, settings, run, meter } = this;
    return { nowMs, meter, random: seededRandom(`${settings.randomSeed}/${run.metadata.uid}/${purpose}/${nowMs}`) };
  }

  private wakeGateWaiters(): void {
    if (!this.workflowSlotFreed && this.changedBoundaries.size === 0) return;
    for (const { id, type, boundaryId, waits } of this.nodes.pick(this.nodes.group('atGate'))) {
      const wantsFreedSlot =
        this.workflowSlotFreed && waits?.some((wait) => wait.kind === 'slot' && wait.scope === 'workflow');
      if (wantsFreedSlot || this.changedBoundaries.has(type === 'DAG' ? id : boundaryId)) this.wake(id);
    }
    this.workflowSlotFreed = false;
    this.changedBoundaries.clear();
  }
}
