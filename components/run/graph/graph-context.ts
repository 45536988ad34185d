import { createContext } from 'react';
import type { NodeId } from '@/lib/model/node';

/** What cards and edges share. It changes with the layout and the selection, and not with the run's progress. */
export interface GraphState {
  /** The selected item, or the fold that it lies in. */
  readonly currentId?: NodeId;
  /** Of a spec, and not of a run. */
  readonly preview?: boolean;
  readonly lineage?: ReadonlySet<NodeId>;
  readonly onFold: (id: NodeId, open: boolean) => void;
}

export const GraphContext = createContext<GraphState>({ onFold: () => {} });
