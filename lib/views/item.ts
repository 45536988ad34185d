import type { NodeId, RunNode } from '../model/node';
import { hasEnded } from '../model/phases';
import type { Call, Template } from '../model/template';
import { NOT_STARTED, type StatusView } from './status';

/** A loop with more items than this is shown as a whole. */
export const LOOP_FOLD_SIZE = 12;

/** Something that a run has done or is going to do: a row of the tree, a card of the graph. */
export interface Item {
  /** Its node's, or the one that its node is expected to get. */
  readonly id: NodeId;
  readonly name: string;
  readonly label: string;
  /** `template` holds steps, tasks or containers. `rest` stands for all items of a large loop that have not started. */
  readonly kind: 'step' | 'template' | 'loop' | 'rest';
  /** Absent until it starts. */
  readonly node?: RunNode;
  readonly parent?: Item;
  /** The siblings that it follows. */
  readonly after: readonly NodeId[];
  readonly call?: Call;
  readonly template?: Template;
  readonly templateName?: string;
  /** Where the names in `template` are looked up. */
  readonly scope?: string;
  /** `exit` for an exit handler. */
  readonly hook?: string;
  /** How many items a loop has, once that is known, or how many `rest` stands for. */
  readonly size?: number;
  readonly attempts?: number;
}

const NOT_RUN: StatusView = { status: 'not-started', label: 'Not run' };

/** Nearest first. */
export function ancestorsOf(item: Item): Item[] {
  return item.parent ? [item.parent, ...ancestorsOf(item.parent)] : [];
}

/** Of an item that has no node. */
export function plannedStatus(item: Item, runHasEnded: boolean): StatusView {
  const isTooLate = runHasEnded || ancestorsOf(item).some(({ node }) => node && hasEnded(node.phase));
  return isTooLate ? NOT_RUN : NOT_STARTED;
}
