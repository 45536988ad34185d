import { isSettled, type RunNode } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { closure, yieldWait } from '../gate';
import type { Pass } from '../pass';
import { addNode, blankNode, startedNode } from '../start/create';
import { templateFor } from '../templates';
import { AWAIT_CHILDREN, type Outcome } from '../types';
import { lostDaemonVerdict, servedDaemons } from './failure';
import { templateOutputs } from './outputs';

function startGroup(pass: Pass, steps: RunNode, index: number, templateScope: string): Outcome {
  const closed = closure(pass, steps);
  if (closed) return closed;
  // The next steps should get the address of a restarting daemon's next attempt, not that of its dead one.
  if (!servedDaemons(pass, steps).every(isSettled)) return AWAIT_CHILDREN;
  const wait = yieldWait(pass);
  if (wait) return { waits: [wait] };
  const place = { name: `${steps.name}[${index}]`, parentId: steps.id, boundaryId: steps.id, index, templateScope };
  addNode(pass, blankNode(pass, { ...place, role: 'child' }, 'StepGroup'));
  return AWAIT_CHILDREN;
}

export function evaluateSteps(pass: Pass, steps: RunNode): Outcome {
  const lost = lostDaemonVerdict(pass, steps);
  if (lost) return lost;
  const { template, scope } = templateFor(pass.run, steps);
  for (let index = steps.cursor ?? 0; index < (template.steps?.length ?? 0); index += 1) {
    pass.hint(steps.id, index);
    const group = startedNode(pass, `${steps.name}[${index}]`);
    if (!group) return startGroup(pass, steps, index, scope);
    if (!hasEnded(group.phase)) return AWAIT_CHILDREN;
    if (isFailure(group.phase)) {
      return closure(pass, steps) ?? { phase: 'Failed', message: group.message, interrupted: group.interrupted };
    }
  }
  return closure(pass, steps) ?? { phase: 'Succeeded', outputs: templateOutputs(pass, steps, template) };
}
