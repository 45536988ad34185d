// The engine plays the new templates from the start, and starts nothing. A step whose earlier result still holds ends
// with it, at the time at which it ended then. Any other stays open, so that nothing after it is reached or kept.

import TinyQueue from 'tinyqueue';
import { type Work } from '@/lib/base/work';
import { displayNameOf, freeNodeId } from '@/lib/model/names';
import { isLeaf, type NodeId, type NodeType, type RunNode } from '@/lib/model/node';
import { hasEnded, isFailure, wasPassedOver } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { attemptsOf } from '@/lib/views/attempts';
import type { Changed } from '../../agenda';
import { closeNode } from '../../close';
import { evaluateNode, isWholeCall } from '../../evaluate';
import { withLogsOf } from '../../given-outputs';
import { limitOf, strategyOf } from '../../nodes/retry-policy';
import { Pass } from '../../pass';
import { fillFor } from '../../scope';
import { startAttempt } from '../../start/invoke';
import { templateFor } from '../../templates';
import type { DecisionContext, NodeSlot } from '../../types';
import { startEntrypoint } from '../../workflow';
import type { Invalidation } from '../invalidation';
import { markSkipped } from '../skip';
import { type Choices, withChosenInputs } from './choices';
import { Counterparts } from './counterparts';
import { changeOf, digestFor, lossOf, TEMPLATE_CHANGED } from './staleness';

export interface ReplayOptions {
  /** A pass over the run that ended. It is only read. */
  readonly past: Pass;
  /** What Argo's retry would run again. */
  readonly invalidation: Invalidation;
  readonly choices: Choices;
  /** The templates or the parameters are new, so each result has to be checked against them. */
  readonly checksDigests: boolean;
  /** Daemons that steps which run again will need. */
  readonly neededDaemons: ReadonlySet<NodeId>;
}

interface Ending {
  readonly atMs: number;
  readonly order: number;
  readonly end: () => void;
}

export class Replay extends Pass {
  declare nowMs: number;
  override readonly isGated = false;
  readonly counterparts: Counterparts;
  /** By id, why each step that stays open has to run. */
  readonly reasons = new Map<NodeId, string>();
  private readonly judged = new Set<NodeId>();
  private readonly endings = new TinyQueue<Ending>([], (a, b) => a.atMs - b.atMs || a.order - b.order);
  private hasReachedPresent = false;

  /** `start` has the new templates, and no nodes. */
  constructor(
    start: Run,
    context: DecisionContext,
    private readonly options: ReplayOptions,
  ) {
    const { run, nowMs } = options.past;
    const firstMs = [...run.nodes.all()].reduce((first, { startedMs }) => Math.min(first, startedMs), nowMs);
    super(start, firstMs, context, evaluateNode, options.past.library);
    this.counterparts = new Counterparts(run);
  }

  *play(): Work {
    startEntrypoint(this);
    yield* this.settle();
    for (let next = this.endings.pop(); next; next = this.endings.pop()) {
      this.nowMs = Math.max(this.nowMs, next.atMs);
      next.end();
      yield* this.settle();
      yield;
    }
  }

  override identify(place: NodeSlot, type: NodeType): Pick<RunNode, 'id' | 'epoch'> {
    const old = this.counterparts.take(this.run, place);
    if (old) return { id: old.id, epoch: old.type === type ? old.epoch : this.status.epoch };
    // An id of the earlier run may yet be taken by the step that had it.
    const nameOf = (id: NodeId): string | undefined =>
      this.nodes.get(id)?.name ?? (this.options.past.nodes.get(id) && '');
    return { id: freeNodeId(this.run.metadata.name, place.name, nameOf), epoch: this.status.epoch };
  }

  override withEdits(node: RunNode): RunNode {
    return withChosenInputs(node, this.counterparts.of(node.id), this.options.choices);
  }

  override visit(id: NodeId, changed: Changed): void {
    const node = this.nodes.get(id);
    if (!node || hasEnded(node.phase)) return;
    const old = this.counterparts.of(id);
    const isNew = !this.judged.has(id);
    this.judged.add(id);
    if (isNew && old && this.hitsCacheAgain(node, old)) this.keep(node, old);
    else if (isNew && isLeaf(node)) this.judge(node, old);
    else if (isNew) this.enter(node, old, changed);
    else if (node.ending && node.daemoned && isLeaf(node) && old) this.endAsBefore(node, old);
    else if (node.ending || !(isLeaf(node) || node.memo?.hit)) super.visit(id, changed);
  }

  /** Being Running, it passes its locks and its cache by. */
  private enter(node: RunNode, old: RunNode | undefined, changed: Changed): void {
    const entered = this.update(node.id, { phase: 'Running', memo: old?.memo && { ...old.memo, hit: false } });
    const attempts = node.type === 'Retry' ? attemptsOf(this.options.past.nodes, old) : [];
    const lastIndex = attempts.length - 1;
    if (old && lastIndex > 0 && lastIndex <= (limitOf(strategyOf(this, entered)) ?? lastIndex)) {
      // Only the last attempt's result counts. Those before it stay on record.
      for (const attempt of attempts.slice(0, -1)) this.copy([attempt, ...this.inside(attempt)], old, entered);
      startAttempt(this, entered, lastIndex);
    }
    super.visit(node.id, changed);
  }

  private hitsCacheAgain(node: RunNode, old: RunNode): boolean {
    if (!old.memo?.hit || !isWholeCall(node) || this.isOutOfTurn(old) || this.wasChosen(old)) return false;
    const memoize = fillFor(this, node, templateFor(this.run, node).template.memoize);
    return memoize?.key === old.memo.key && memoize.cache.configMap.name === old.memo.cacheName;
  }

  private judge(node: RunNode, old: RunNode | undefined): void {
    const { skips, signature } = this.options.choices;
    const values = old && skips.get(old.id);
    const reason = values ? undefined : this.reasonToRun(node, old);
    if (reason !== undefined || !old) this.reasons.set(node.id, reason ?? '');
    else if (!values) this.keep(node, old);
    else
      this.endAt(signature.atMs, node, (open) => {
        this.hasReachedPresent = true;
        this.takeOver(open, { ...old, digest: digestFor({ pass: this, node: open }) });
        const done = markSkipped(
          this,
          { ...this.node(node.id), phase: old.phase, message: old.message },
          values,
          signature,
        );
        closeNode(this, node.id, { ...done, outputs: withLogsOf(old.outputs, done.outputs) });
      });
  }

  private reasonToRun(node: RunNode, old: RunNode | undefined): string | undefined {
    const { past, invalidation, checksDigests, neededDaemons } = this.options;
    if (!old || wasPassedOver(old.phase))
      return old?.reusedFrom ? 'what it ran is not on record' : 'it has not run yet';
    if (old.interrupted) return 'it was stopped';
    if (isFailure(old.phase) && (old.daemon || invalidation.isRemoved(old))) return 'it failed';
    if (this.wasChosen(old)) return 'it was selected';
    if (old.type !== node.type || old.daemon !== node.daemon || old.memo?.hit) return TEMPLATE_CHANGED;
    if (neededDaemons.has(old.id)) return 'it is a daemon, which steps that run again need';
    if (this.isOutOfTurn(old)) return 'it ran before a step that it now comes after';
    const [before, now] = [
      { pass: past, node: old },
      { pass: this, node },
    ];
    return (checksDigests ? changeOf(before, now) : undefined) ?? lossOf(before, now);
  }

  private wasChosen(old: RunNode): boolean {
    const { past, invalidation } = this.options;
    return [old, ...past.nodes.ancestors(old)].some(({ id }) => invalidation.causes.has(id));
  }

  private isOutOfTurn({ startedMs }: RunNode): boolean {
    return this.hasReachedPresent || startedMs < this.nowMs;
  }

  private keep(node: RunNode, old: RunNode): void {
    const daemoned = old.daemon || undefined;
    this.update(node.id, { phase: 'Running', memo: old.memo, daemoned, served: daemoned && old.served });
    // What follows a daemon reads its address. It ends when its template does.
    if (daemoned) this.update(node.id, { step: old.step });
    else this.endAt(old.finishedMs ?? old.startedMs, node, (open) => this.endAsBefore(open, old));
  }

  private endAt(atMs: number, { id }: RunNode, end: (open: RunNode) => void): void {
    const endIfOpen = (): void => {
      if (!hasEnded(this.node(id).phase)) end(this.node(id));
    };
    this.endings.push({ atMs, order: this.judged.size, end: endIfOpen });
  }

  private endAsBefore(node: RunNode, old: RunNode): void {
    const { phase, message, outputs, finishedMs } = old;
    this.takeOver(node, old);
    if (hasEnded(phase)) closeNode(this, node.id, { phase, message, outputs }, finishedMs);
  }

  private takeOver(node: RunNode, old: RunNode): void {
    const { epoch, startedMs, step, progress, pastWaits, unfilled, memo, reusedFrom, digest, interventions } = old;
    this.update(node.id, {
      epoch,
      startedMs,
      step,
      progress,
      pastWaits,
      unfilled,
      memo,
      reusedFrom,
      digest,
      interventions,
    });
    this.copy(this.inside(old), old, node);
  }

  private inside({ id }: RunNode): RunNode[] {
    return [...this.options.past.nodes.descendants(id)];
  }

  /** From inside a node of the earlier run to inside its counterpart, which may have another name. */
  private copy(nodes: readonly RunNode[], from: RunNode, to: RunNode): void {
    for (const node of nodes) {
      const name = to.name + node.name.slice(from.name.length);
      const isAttempt = node.role === 'attempt' && node.parentId === to.id && to.call !== from.call;
      const renamed = isAttempt && {
        call: to.call,
        displayName: displayNameOf(name, this.nodes.get(to.boundaryId)?.name),
      };
      this.put({ ...node, name, ...renamed });
    }
  }
}
