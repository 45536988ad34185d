// A skipped step counts as Succeeded, with the outputs that a person gave, so that what follows it runs.
import type { Intervention, Signature } from '@/lib/model/intervention';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { NodeTree } from '@/lib/model/tree';
import { bodyOf } from '@/lib/views/attempts';
import { givenOutputs } from '../given-outputs';
import type { Pass } from '../pass';
import type { Done } from '../types';
import { findStep, stepRefusal } from './steps';

export interface Skip {
  /** A node id or a display name. */
  readonly step: string;
  readonly outputs?: StringMap;
}

/** The node to be skipped: the step, or its last attempt. */
export function findSkippable(nodes: NodeTree, wanted: string): RunNode {
  const isUndone = ({ phase }: RunNode): boolean => !hasEnded(phase) || isFailure(phase);
  const step = findStep(nodes, wanted, isUndone);
  const node = bodyOf(nodes, step);
  if (!isUndone(step))
    throw stepRefusal(step, `is ${step.phase}; only a step that failed or has not ended can be skipped`);
  if (step.daemon) throw stepRefusal(step, 'is a daemon, which other steps need, so it cannot be skipped');
  if (node.type === 'Skipped') throw stepRefusal(step, 'could not start, so it cannot be skipped; mend its manifest');
  if (node.type === 'Retry' || step.reopened) throw stepRefusal(step, 'has not started yet');
  if (node.ending) throw stepRefusal(step, 'is being stopped; try again when it has ended');
  return node;
}

/** Records the skip on the node, and gives the verdict with which it is to end. */
export function markSkipped(pass: Pass, node: RunNode, values: StringMap, signature: Signature): Done {
  const outputs = givenOutputs(pass, node, values);
  const failure = isFailure(node.phase) ? node.message : undefined;
  const skip: Intervention = { ...signature, action: 'skip', failure };
  pass.update(node.id, { interventions: [...(node.interventions ?? []), skip] });
  return { phase: 'Succeeded', message: `Skipped by ${signature.by}`, outputs };
}
