import { atOnce, eachOf, type Work } from '@/lib/base/work';
import type { Run, RunPatch } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { closeNode } from './close';
import { Draft } from './draft';

const REASON_LENGTH = 500;

/** Ends a run in Error without evaluating it. Its steps are ended afterwards, as for any run that has ended. */
export function* abandoning(run: Run, message: string, nowMs: number): Work<RunPatch> {
  const draft = new Draft(run, nowMs);
  yield* eachOf(run.nodes.group('open'), (id) => closeNode(draft, id, { phase: 'Error', interrupted: true }));
  const { epoch, startedMs = nowMs, runtimes } = run.status;
  draft.setHead({
    status: { phase: 'Error', message, epoch, startedMs, finishedMs: nowMs, runtimes, outputs: run.status.outputs },
  });
  draft.labelPhase();
  return yield* draft.patching();
}

/**
 * Ways to end a run whose next state cannot be stored, each smaller than the one before: first all that was stored
 * is kept, and at last nothing but the verdict.
 */
export function* abandonments(run: Run, reason: string, nowMs: number): Generator<RunPatch> {
  const patch = atOnce(abandoning(run, `the run's state cannot be stored: ${reason.slice(0, REASON_LENGTH)}`, nowMs));
  yield patch;

  const { after } = patch;
  const bare = { ...after, frozen: {}, status: { ...after.status, outputs: undefined }, nodes: NodeTree.empty };
  // Stores keep retired nodes apart from the run, so nothing that was stored is lost.
  yield { before: run, after: bare, changedIds: [], retired: [...run.nodes.all()] };
}
