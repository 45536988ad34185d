import type { RunNode } from '@/lib/model/node';
import { isFailure } from '@/lib/model/phases';
import type { Changed } from '../agenda';
import type { Pass } from '../pass';
import { placeOfCall, startCall } from '../start/call';
import { callFor, templateFor } from '../templates';
import type { Outcome } from '../types';
import { failsCall } from './failure';
import { advanceFan } from './fan';

/** The step itself, or a failed loop's failed items: `continueOn` judges each item by its own phase. */
function failuresIn(pass: Pass, step: RunNode): RunNode[] {
  if (step.role !== 'child' || !isFailure(step.phase)) return [];
  const items = step.type === 'TaskGroup' ? pass.nodes.children(step.id).flatMap((item) => failuresIn(pass, item)) : [];
  return items.length > 0 ? items : [step];
}

export function evaluateStepGroup(pass: Pass, group: RunNode, changed: Changed): Outcome {
  const boundary = pass.node(group.parentId);
  const calls = templateFor(pass.run, boundary).template.steps?.[group.index] ?? [];
  const unfinished = advanceFan(pass, group, changed, {
    size: calls.length,
    nameAt: (index) => `${group.name}.${calls[index]?.name}`,
    start(index) {
      const call = calls[index];
      if (call) startCall(pass, boundary, placeOfCall(pass, boundary, group, call, index), call);
    },
  });
  if (unfinished) return unfinished;
  const culprit = pass.nodes
    .children(group.id)
    .flatMap((step) => failuresIn(pass, step))
    .find((node) => failsCall(callFor(pass.run, node), node.phase));
  if (!culprit) return { phase: 'Succeeded' };
  if (culprit.type === 'Skipped') return { phase: 'Error', message: `${culprit.displayName}: ${culprit.message}` };
  return { phase: 'Failed', message: `child '${culprit.id}' failed`, interrupted: culprit.interrupted };
}
