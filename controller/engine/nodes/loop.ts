import type { RunNode } from '@/lib/model/node';
import { isFailure } from '@/lib/model/phases';
import type { Changed } from '../agenda';
import type { Pass } from '../pass';
import { itemsOf } from '../scope';
import { itemName } from '../scope/items';
import { startItem } from '../start/call';
import { callFor } from '../templates';
import type { Outcome } from '../types';
import { advanceFan } from './fan';

/** A failed item stops none of the others: the loop fails when all have ended. */
export function evaluateLoop(pass: Pass, stored: RunNode, changed: Changed): Outcome {
  const call = callFor(pass.run, stored);
  const items = itemsOf(pass, stored);
  const loop = pass.update(stored.id, { items, declared: items.length });
  const unfinished = advanceFan(pass, loop, changed, {
    size: items.length,
    nameAt: (index) => itemName(loop.name, index, items[index] ?? ''),
    start: (index) => startItem(pass, loop, call, index, items[index] ?? ''),
  });
  if (unfinished) return unfinished;
  const { all, failed, errored } = pass.nodes.tally(loop.id).children;
  if (failed + errored === 0) return { phase: 'Succeeded' };
  const last = pass.nodes.children(loop.id).findLast(({ role, phase }) => role === 'child' && isFailure(phase));
  return { phase: last?.phase === 'Error' ? 'Error' : 'Failed', message: `${failed + errored} of ${all} items failed` };
}
