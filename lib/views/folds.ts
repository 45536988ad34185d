import type { NodeId } from '../model/node';
import { ancestorsOf, type Item, LOOP_FOLD_SIZE } from './item';

/** What the reader opened (true) or closed (false). All else follows `opensByDefault`. */
export type Folds = ReadonlyMap<NodeId, boolean>;

const DEFAULT_DEPTH = 3;

/** It looks at shape alone, never at phases, so that nothing opens or closes while the user is looking. */
export function opensByDefault(item: Item): boolean {
  if (item.kind === 'loop') return item.size !== undefined && item.size <= LOOP_FOLD_SIZE;
  if (item.node?.role === 'attempt') return item.node.index === (item.parent?.attempts ?? 0) - 1;
  if (item.parent?.kind === 'loop') return false;
  const templatesAround = ancestorsOf(item).filter((each) => each.kind === 'template' && each.node?.role !== 'attempt');
  return templatesAround.length <= DEFAULT_DEPTH && !isRecursive(item);
}

export function isRecursive(item: Item): boolean {
  const callers = ancestorsOf(item).filter((each) => each.kind === 'template');
  return item.template !== undefined && callers.some((each) => each.template === item.template);
}

export function isOpen(item: Item, folds: Folds): boolean {
  return folds.get(item.id) ?? opensByDefault(item);
}

export function withFold(folds: Folds, id: NodeId, open: boolean): Folds {
  return new Map(folds).set(id, open);
}

/** Opens whatever hides the item. */
export function revealing(folds: Folds, item: Item): Folds {
  const closed = ancestorsOf(item).filter((each) => !isOpen(each, folds));
  return closed.length === 0 ? folds : new Map([...folds, ...closed.map(({ id }) => [id, true] as const)]);
}
