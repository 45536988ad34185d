import { createContext, use } from 'react';
import type { NodeId } from '@/lib/model/node';
import type { LockState } from '@/lib/model/waits';
import type { Estimates } from '@/lib/views/estimates';
import type { Folds } from '@/lib/views/folds';
import type { Item } from '@/lib/views/item';
import type { Outline } from '@/lib/views/outline';
import type { RetryMarks } from '@/lib/views/retry-preview';

/** What the graph, the tree and the timeline share. */
export interface OutlineView {
  readonly outline: Outline;
  readonly folds: Folds;
  readonly setOpen: (item: Item, open: boolean) => void;
  readonly selected?: Item;
  /** Nothing clears the selection. */
  readonly select: (id: NodeId | undefined) => void;
  /** Set while there is a filter. */
  readonly matching?: ReadonlySet<NodeId>;
  readonly estimates?: Estimates;
  /** Set while something in the run holds a lock or waits for one. */
  readonly locks?: readonly LockState[];
  readonly marks?: RetryMarks;
}

export const OutlineContext = createContext<OutlineView | undefined>(undefined);

export function useOutline(): OutlineView {
  const view = use(OutlineContext);
  if (!view) throw new Error('useOutline needs an OutlineContext around it');
  return view;
}
