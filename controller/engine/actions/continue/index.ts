// Continuing a run that has ended: with other templates or parameters, with steps skipped, or with inputs edited.
import { atOnce, collect, type Work } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import type { Signature } from '@/lib/model/intervention';
import { sameData } from '@/lib/model/json';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { isLeaf, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { type Run, type RunPatch, specOf } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { admitRun } from '../../admission';
import { Pass } from '../../pass';
import { type DecisionContext, NodeFault } from '../../types';
import { reopened, retriedStatus } from '../reopen';
import { retriedSpec } from '../retry';
import { failedAndSelected, type RetryOptions } from '../retry-plan';
import { isWholeStep, stepRefusal } from '../steps';
import { type PlannedPatch, type Provisional, workWithLibrary } from '../with-library';
import { type ChoiceOptions, type Choices, choicesOf } from './choices';
import { planOfReplay } from './plan';
import { Replay, type ReplayOptions } from './replay';

export const NOTHING_CHANGED = 'the run has succeeded, and nothing that it ran has changed';

export interface ContinueOptions extends ChoiceOptions, Omit<RetryOptions, 'leavesDaemons'> {
  /** The run is taken up anew with this spec, and with the stored templates as they are now. */
  readonly spec?: WorkflowSpec;
}

/** The run as it would start now, with no nodes. */
function startOf(past: Pass, { spec, parameters }: ContinueOptions, context: DecisionContext): Run {
  const { run, nowMs } = past;
  const status = {
    ...run.status,
    epoch: run.status.epoch + 1,
    phase: 'Running',
    halt: undefined,
    outputs: undefined,
  } as const;
  const head = retriedSpec(spec ? { ...run, spec, frozen: {} } : run, parameters);
  const start = { ...run, ...head, status, nodes: NodeTree.empty };
  if (!spec) return start;
  const pass = new Pass(start, nowMs, context, () => {}, past.library);
  pass.setStatus({ conditions: status.conditions?.filter(({ type }) => !type.startsWith('Spec')) });
  const refused = admitRun(pass);
  if (refused) throw new NodeFault(refused.message);
  // Random arguments keep their values, and a run that was resumed stays so.
  pass.setStatus({ argumentSeed: status.argumentSeed ?? pass.status.argumentSeed });
  return { ...pass.run, spec: { ...pass.run.spec, suspend: run.spec.suspend } };
}

/** A daemon whose template is left open has to run again, and then so has all that comes after it. */
function* replayed(start: Run, context: DecisionContext, options: ReplayOptions): Work<Replay> {
  const replay = new Replay(start, context, options);
  yield* replay.play();
  const needed = replay.nodes.pick(replay.nodes.group('open')).filter((node) => node.daemoned && isLeaf(node));
  if (needed.length === 0) return replay;
  const neededDaemons = new Set([...options.neededDaemons, ...needed.map(({ id }) => id)]);
  return yield* replayed(start, context, { ...options, neededDaemons });
}

function checkReached(replay: Replay, old: Run, { skips, edits }: Choices): void {
  for (const node of old.nodes.pick([...skips.keys(), ...edits.keys()])) {
    const now = replay.counterparts.of(node.id) && replay.nodes.get(node.id);
    if (now && isWholeStep(replay.nodes, now) && now.type !== 'Skipped') continue;
    const isHandler = [node, ...old.nodes.ancestors(node)].some(({ hook }) => hook);
    const cause = isHandler
      ? 'is part of a handler, which runs again as a whole'
      : 'comes after a step that runs again, or is no longer part of the workflow';
    throw stepRefusal(node, `${cause}, so it cannot be ${skips.has(node.id) ? 'skipped' : 'edited'}`);
  }
}

/** What has ended stays, and the nodes around it are reopened, for the ordinary evaluator to go on from. */
function* nodesToStore(replay: Replay, parentId: NodeId, nowMs: number): Generator<RunNode> {
  const { nodes, status } = replay;
  for (const node of nodes.children(parentId)) {
    if (node.hook && !(hasEnded(node.phase) && hasEnded(replay.node(node.hook.of).phase))) continue;
    if (hasEnded(node.phase)) {
      yield node;
      yield* nodes.descendants(node.id);
    } else if (!isWholeStep(nodes, node)) {
      yield reopened(node, nowMs);
      yield* nodesToStore(replay, node.id, nowMs);
    } else if (node.interventions) {
      // It is there only to hand the edit to the step.
      yield { ...reopened(node, nowMs), epoch: status.epoch, startedMs: nowMs };
    }
  }
}

function* patchOf(before: Run, replay: Replay, nowMs: number): Work<RunPatch> {
  const epochs = new Map<NodeId, number>();
  const changed = yield* collect(nodesToStore(replay, TOP, nowMs), (node) => {
    epochs.set(node.id, node.epoch);
    return sameData(node, before.nodes.get(node.id)) ? undefined : node;
  });
  const retired = yield* collect(before.nodes.all(), (node) => (epochs.get(node.id) === node.epoch ? undefined : node));
  replay.setStatus(retriedStatus(before, nowMs));
  replay.labelPhase();
  const nodes = yield* before.nodes.applying(
    changed,
    retired.map(({ id }) => id),
  );
  return { before, after: { ...replay.run, nodes }, changedIds: changed.map(({ id }) => id), retired };
}

export function continueRun(
  run: Run,
  options: ContinueOptions,
  signature: Signature,
  context: DecisionContext,
): Provisional<PlannedPatch> {
  return atOnce(continuing(run, options, signature, context));
}

export function* continuing(
  run: Run,
  options: ContinueOptions,
  signature: Signature,
  context: DecisionContext,
): Work<Provisional<PlannedPatch>> {
  const invalidation = yield* failedAndSelected(run, options);
  const choices = choicesOf(run, options, signature);
  const past = new Pass(run, signature.atMs, context, () => {});
  function* planning(): Work<PlannedPatch> {
    const checksDigests = options.spec !== undefined || Boolean(options.parameters?.length);
    const replayOptions = { past, invalidation, choices, checksDigests, neededDaemons: new Set<NodeId>() };
    const replay = yield* replayed(startOf(past, options, context), context, replayOptions);
    yield* replay.nodes.ordering();
    checkReached(replay, run, choices);
    const steps = yield* planOfReplay(replay, run, choices);
    const templatesOf = (each: Run): unknown => [{ ...specOf(each), shutdown: undefined }, each.frozen.templates];
    const isIdle = replay.nodes.group('open').isEmpty() && sameData(templatesOf(run), templatesOf(replay.run));
    if (run.status.phase === 'Succeeded' && isIdle && choices.skips.size === 0)
      throw new HeadwayError('Invalid', NOTHING_CHANGED);
    return { steps, patch: yield* patchOf(run, replay, signature.atMs) };
  }
  return yield* workWithLibrary(past.library, planning());
}
