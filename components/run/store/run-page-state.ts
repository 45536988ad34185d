import type { NodeId, RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { RunSummary } from '@/lib/model/summary';
import type { Wait } from '@/lib/model/waits';
import type { ActionName, Rights } from '@/lib/views/actions';
import type { RetryMarks } from '@/lib/views/retry-preview';
import type { StepAction } from '@/lib/views/step-actions';
import type { ViewState } from '@/lib/views/view-state';

/** A dialog that asks before an action. With `from`, a retry starts at that node. */
export interface PendingAction {
  readonly action: ActionName;
  readonly from?: RunNode;
  /** In place of a plain retry from that step. */
  readonly stepAction?: StepAction;
}

/** What every part of the run page may need, besides the outline. */
export interface RunPageState {
  readonly key: RunKey;
  readonly run: Run;
  readonly summary: RunSummary;
  readonly writeWait?: Wait;
  readonly rights: Rights;
  readonly deleted: boolean;
  /** Why no action can work just now. */
  readonly unavailable?: string;
  /** Attempts from before a retry. */
  readonly retired: readonly RunNode[];
  readonly state: ViewState;
  readonly update: (changes: Partial<ViewState>) => void;
  /** Selects a node, and unfolds whatever hides it. */
  readonly open: (id: NodeId | undefined, changes?: Partial<ViewState>) => void;
  readonly pendingAction?: PendingAction;
  readonly setPendingAction: (pendingAction: PendingAction | undefined) => void;
  readonly setMarks: (marks: RetryMarks | undefined) => void;
}
