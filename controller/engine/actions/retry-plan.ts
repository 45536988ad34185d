import { collect, eachOf, type Work } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import { type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { Invalidation } from './invalidation';
import { parseNodeSelector } from './selector';
import { stepsUnder } from './steps';

export interface RetryOptions {
  readonly restartSuccessful?: boolean;
  readonly nodeFieldSelector?: string;
  /** `name=value`. */
  readonly parameters?: readonly string[];
  /** For Argo's controller, which cannot start a daemon again once the tasks after it have run. */
  readonly leavesDaemons?: boolean;
}

/** What a retry does to each step. A step with a retry strategy counts once, as its Retry node. */
export interface RetryPlan {
  /** They failed, or were selected. */
  readonly rerun: readonly NodeId[];
  /** They come after one of those, or are daemons or handlers that go with them; they run again if they are due. */
  readonly follow: readonly NodeId[];
  readonly kept: readonly NodeId[];
}

/** As in Argo, either option alone adds nothing to the failed steps, which run again anyway. */
function* selectedNodes(
  { nodes, status }: Run,
  { restartSuccessful, nodeFieldSelector }: RetryOptions,
): Work<RunNode[]> {
  if (!restartSuccessful || !nodeFieldSelector) return [];
  const selects = parseNodeSelector(nodeFieldSelector);
  const selected = yield* collect(nodes.descendants(TOP), (node) => (selects(node) ? node : undefined));
  if (selected.length === 0 && status.phase === 'Succeeded')
    throw new HeadwayError('Invalid', `no node matches the selector ${nodeFieldSelector}`);
  return selected;
}

export function invalidationFor(run: Run, options: RetryOptions): Work<Invalidation> {
  if (run.status.phase === 'Succeeded' && !(options.restartSuccessful && options.nodeFieldSelector)) {
    throw new HeadwayError(
      'Invalid',
      'To retry a succeeded workflow, set the options restartSuccessful and nodeFieldSelector',
    );
  }
  return failedAndSelected(run, options);
}

/** Unlike Argo's retry, it takes a run that has succeeded as it is. */
export function* failedAndSelected(run: Run, options: RetryOptions): Work<Invalidation> {
  const { phase } = run.status;
  if (!hasEnded(phase)) throw new HeadwayError('Invalid', `Cannot retry a workflow in phase ${phase}`);
  const invalidation = new Invalidation(run.nodes);
  yield* run.nodes.ordering();
  for (const node of run.nodes.children(TOP)) {
    if (node.hook && !isFailure(node.phase)) invalidation.removed.add(node.id);
    else if (node.hook || node.daemon) invalidation.restart(node);
    else if (isFailure(node.phase)) yield* invalidation.restartFailed(node);
  }
  yield* eachOf(yield* selectedNodes(run, options), (node) => invalidation.restart(node));
  if (!options.leavesDaemons) invalidation.restoreDaemons();
  return invalidation;
}

/** The preview of `retry`, from the same reckoning. */
export function* planningRetry(run: Run, options: RetryOptions): Work<RetryPlan> {
  const invalidation = yield* invalidationFor(run, options);
  const plan: Record<keyof RetryPlan, NodeId[]> = { rerun: [], follow: [], kept: [] };
  yield* eachOf(stepsUnder(run.nodes, TOP), (step) => {
    const isCause = [step, ...run.nodes.ancestors(step)].some(({ id }) => invalidation.causes.has(id));
    plan[isCause ? 'rerun' : invalidation.isRemoved(step) ? 'follow' : 'kept'].push(step.id);
  });
  return plan;
}
