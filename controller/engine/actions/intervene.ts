// Skipping or restarting one step of a run that is under way, while the rest goes on.

import { atOnce } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import type { Signature } from '@/lib/model/intervention';
import { isStep, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, wasPassedOver } from '@/lib/model/phases';
import type { PlannedStep } from '@/lib/model/retry';
import type { Run } from '@/lib/model/run';
import { bodyOf } from '@/lib/views/attempts';
import { stepPath } from '@/lib/views/names';
import { closeNode } from '../close';
import { beginEnding } from '../ending';
import { haltVerdict } from '../gate';
import { withLogsOf } from '../given-outputs';
import { Pass } from '../pass';
import type { DecisionContext } from '../types';
import { Invalidation } from './invalidation';
import { applyInvalidation } from './reopen';
import { findSkippable, markSkipped, type Skip } from './skip';
import { findStep, stepRefusal } from './steps';
import { type PlannedPatch, type Provisional, withLibrary } from './with-library';

export interface InterventionOptions {
  readonly skip?: readonly Skip[];
  /** Node ids or display names. */
  readonly restart?: readonly string[];
}

function checkGoesOn(pass: Pass, node: RunNode): void {
  if (pass.run.spec.shutdown === 'Terminate' || haltVerdict(pass, node) || pass.status.ending)
    throw new HeadwayError('Invalid', 'the run is being stopped; retry it when it has ended');
  if ([...pass.nodes.ancestors(node)].some(({ ending }) => ending))
    throw stepRefusal(node, 'is in a template that is being stopped');
}

function beginEpoch(pass: Pass): void {
  const { epoch, restarts = 0 } = pass.status;
  pass.setStatus({ epoch: epoch + 1, restarts: restarts + 1 });
}

/** Takes back what the failure led to: templates that failed with it, and steps that were omitted. */
function undoFailure(pass: Pass, failed: RunNode): void {
  const { nodes } = pass;
  const invalidation = new Invalidation(nodes);
  invalidation.invalidateAround(failed);
  const isSettledForGood = ({ parentId, hook }: RunNode): boolean => parentId === TOP || hook !== undefined;
  const hasRun = ({ id, phase, hook }: RunNode): boolean =>
    !hasEnded(phase) || nodes.tally(id).liveIds.size > 0 || (!hook && !wasPassedOver(phase));
  if (
    [failed, ...nodes.pick(invalidation.reopened)].some(isSettledForGood) ||
    nodes.pick(invalidation.removed).some(hasRun)
  )
    throw stepRefusal(failed, 'has failed, and the run has gone on from there; skip it when the run has ended');
  invalidation.restoreDaemons();
  atOnce(applyInvalidation(pass, invalidation));
  if (invalidation.removed.size > 0) beginEpoch(pass);
}

function skipStep(pass: Pass, { step, outputs = {} }: Skip, signature: Signature): PlannedStep {
  const node = findSkippable(pass.nodes, step);
  checkGoesOn(pass, node);
  const done = markSkipped(pass, node, outputs, signature);
  if (hasEnded(node.phase)) {
    undoFailure(pass, node);
    closeNode(pass, node.id, { ...done, outputs: withLogsOf(node.outputs, done.outputs) });
  } else beginEnding(pass, node.id, done);
  return { step: stepPath(pass.nodes, node), id: node.id, action: 'skip' };
}

function restartStep(pass: Pass, wanted: string, signature: Signature): PlannedStep {
  const step = findStep(pass.nodes, wanted, ({ phase }) => !hasEnded(phase));
  const node = bodyOf(pass.nodes, step);
  if (!isStep(node) || !node.step || hasEnded(node.phase))
    throw stepRefusal(step, 'is not running, so it cannot be restarted');
  if (node.daemon) throw stepRefusal(step, 'is a daemon, whose address other steps hold, so it cannot be restarted');
  if (node.ending) throw stepRefusal(step, 'is being stopped already');
  checkGoesOn(pass, node);
  beginEnding(pass, node.id, { phase: 'Failed', message: `Restarted by ${signature.by}`, interrupted: true });
  const { ending, interventions = [] } = pass.node(node.id);
  pass.update(node.id, {
    ending: ending && { ...ending, restarts: true },
    interventions: [...interventions, { ...signature, action: 'restart' }],
  });
  beginEpoch(pass);
  return { step: stepPath(pass.nodes, node), id: node.id, action: 'rerun', reason: 'it is restarted' };
}

export function intervene(
  run: Run,
  { skip = [], restart = [] }: InterventionOptions,
  signature: Signature,
  context: DecisionContext,
): Provisional<PlannedPatch> {
  if (hasEnded(run.status.phase))
    throw new HeadwayError('Invalid', 'the run has ended, so no step of it can be restarted; retry it');
  // Nothing is evaluated here. The controller's next pass stops the steps and goes on.
  const pass = new Pass(run, signature.atMs, context, () => {});
  return withLibrary(pass.library, () => {
    const steps = [
      ...skip.map((each) => skipStep(pass, each, signature)),
      ...restart.map((each) => restartStep(pass, each, signature)),
    ];
    atOnce(pass.settle());
    return { steps, patch: pass.toPatch() };
  });
}
