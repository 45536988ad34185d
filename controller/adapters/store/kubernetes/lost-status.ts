// Backup tools such as Velero restore a Workflow without its status. One that had ended must not run again, and Argo's
// controller leaves it alone too.

import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { fromArgoHead } from '@/lib/model/from-argo';
import { LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { NODES_UNAVAILABLE, type Run } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { withoutState } from './annotation';

const NOT_RUN = `it has no status but is labelled as completed, so it was not run; to run it, remove the label ${LABEL.completed}`;
const NO_RETRY = 'This run was restored without its status, which held its templates. Resubmit it in place of a retry.';

export function hasLostStatus({ metadata, status }: ArgoWorkflow): boolean {
  return !status?.phase && metadata.labels?.[LABEL.completed] === 'true';
}

/** As its own journal tells it. Without one it may be a copy of another run, whose outcome it must not claim. */
export function withoutStatus(workflow: Stored<ArgoWorkflow>, journal?: Pick<Run, 'status' | 'nodes'>): Run {
  const metadata = withoutState(workflow.metadata);
  const head = fromArgoHead({ ...workflow, metadata, status: { phase: 'Error', message: NOT_RUN } });
  if (!journal || !hasEnded(journal.status.phase)) return { ...head, nodes: NodeTree.empty };
  const condition = { type: NODES_UNAVAILABLE, status: 'True', message: NO_RETRY } as const;
  const conditions = [...(journal.status.conditions ?? []), condition];
  return { ...head, status: { ...journal.status, conditions }, nodes: journal.nodes };
}
