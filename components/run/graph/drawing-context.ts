import { createContext } from 'react';
import type { NodeId } from '@/lib/model/node';
import type { Item } from '@/lib/views/item';

/** The state of what is drawn. It goes past React Flow, whose nodes then change only with the layout. */
export interface Drawing {
  readonly items: ReadonlyMap<NodeId, Item>;
  /** The selected item, or the fold that it lies in. */
  readonly currentId?: NodeId;
  /** Of a spec, and not of a run. */
  readonly preview?: boolean;
  readonly lineage?: ReadonlySet<NodeId>;
}

export const DrawingContext = createContext<Drawing>({ items: new Map() });
