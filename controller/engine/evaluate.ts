import { isStep, type NodeId, type NodeType, type RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Changed } from './agenda';
import { locksOf, wholeClaim } from './claims';
import { conclude, endingOutcome } from './ending';
import { faultVerdict } from './fault';
import { haltVerdict } from './gate';
import { recallResult } from './memo';
import { evaluateDag } from './nodes/dag';
import { evaluateLoop } from './nodes/loop';
import { evaluateRetry } from './nodes/retry';
import { evaluateContainer, evaluateStep } from './nodes/step';
import { evaluateStepGroup } from './nodes/step-group';
import { evaluateSteps } from './nodes/steps';
import { evaluateSuspend } from './nodes/suspend';
import type { Pass } from './pass';
import { fillFor } from './scope';
import { templateFor } from './templates';
import { isWaiting, NodeFault, type Outcome } from './types';
import { nextWaits } from './waiting';

type NodeEvaluator = (pass: Pass, node: RunNode, changed: Changed) => Outcome;

const cannotRun: NodeEvaluator = (_, { type }) => {
  throw new NodeFault(`Headway cannot run a node of type ${type}`);
};

const EVALUATORS: Record<NodeType, NodeEvaluator> = {
  Pod: evaluateStep,
  HTTP: evaluateStep,
  Plugin: evaluateStep,
  Container: evaluateContainer,
  Suspend: evaluateSuspend,
  Steps: evaluateSteps,
  StepGroup: evaluateStepGroup,
  DAG: evaluateDag,
  TaskGroup: evaluateLoop,
  Retry: evaluateRetry,
  Skipped: cannotRun,
};

/** Locks and the cache concern a template's call as a whole: its Retry node if it has one, and not each attempt. */
export function isWholeCall({ role, type }: RunNode): boolean {
  return role !== 'attempt' && type !== 'StepGroup' && type !== 'TaskGroup' && type !== 'Container';
}

/** What comes before a template's body: its locks, then its cache. Nothing if the body may run. */
function admit(pass: Pass, stored: RunNode): Outcome | undefined {
  const { synchronization, memoize } = templateFor(pass.run, stored).template;
  const claim = wholeClaim(pass, stored.claim, () =>
    synchronization ? locksOf(pass, fillFor(pass, stored, synchronization)) : [],
  );
  const { locks } = claim;
  if (locks.length > 0 && !claim.held) {
    pass.update(stored.id, { claim });
    return haltVerdict(pass, stored) ?? { waits: [{ kind: 'lock', locks }] };
  }
  return memoize && !stored.memo ? recallResult(pass, stored, fillFor(pass, stored, memoize)) : undefined;
}

function outcomeOf(pass: Pass, node: RunNode, changed: Changed): Outcome {
  if (node.ending) return endingOutcome(pass, node, node.ending);
  if (node.reopened) return { waits: [{ kind: 'turn' }] };
  if (node.phase === 'Pending' && !node.step) {
    const held = isWholeCall(node) ? admit(pass, node) : undefined;
    if (held) return held;
    // A step is Running when its runner says so.
    if (!isStep(node) && node.type !== 'Container') pass.update(node.id, { phase: 'Running' });
  }
  return EVALUATORS[node.type](pass, pass.node(node.id), changed);
}

/** Brings one node up to date. Whatever goes wrong in it ends this node, and no more than that. */
export function evaluateNode(pass: Pass, id: NodeId, changed: Changed): void {
  const node = pass.nodes.get(id);
  if (!node || hasEnded(node.phase)) return;
  // Somebody may have taken out a child that the cursor has passed.
  if (changed === 'all') pass.hint(id, 0);
  let outcome: Outcome;
  try {
    outcome = outcomeOf(pass, pass.node(id), changed);
  } catch (error) {
    outcome = faultVerdict(error);
  }
  if (isWaiting(outcome)) pass.update(id, nextWaits(pass.node(id), outcome.waits, pass.nowMs));
  else conclude(pass, id, outcome);
}
