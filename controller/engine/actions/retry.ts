import type { Run, RunPatch } from '@/lib/model/run';
import { specOf } from '@/lib/model/run';
import { Draft } from '../draft';
import { withParameters } from './parameters';
import { invalidationFor, type RetryOptions } from './retry-plan';

/** Keeps the results that are still valid, and leaves it to the ordinary evaluator to build the rest again. */
export function retry(run: Run, options: RetryOptions, nowMs: number): RunPatch {
  const { removed, reopened, restoring } = invalidationFor(run, options);
  const draft = new Draft(run, nowMs);
  for (const id of removed) draft.remove(id);
  for (const node of draft.nodes.pick(reopened)) {
    draft.put({
      ...node,
      phase: 'Running',
      reopened: true,
      restoring: restoring.get(node.id),
      waits: [{ kind: 'turn', sinceMs: nowMs }],
      message: undefined,
      finishedMs: undefined,
      outputs: undefined,
      interrupted: undefined,
      targets: undefined,
    });
  }

  const { shutdown, ...spec } = withParameters(run.spec, options.parameters, specOf(run));
  // A run that never got as far as a node is taken up from the beginning, its spec checked anew.
  const neverStarted = run.nodes.size === 0;
  const frozen = neverStarted
    ? {}
    : { ...run.frozen, spec: run.frozen.spec && withParameters(run.frozen.spec, options.parameters) };
  draft.setHead({ spec, frozen });
  const { startedMs = 0, finishedMs = startedMs, ranBeforeMs = 0 } = run.status;
  draft.setStatus({
    ranBeforeMs: neverStarted ? undefined : ranBeforeMs + finishedMs - startedMs,
    phase: neverStarted ? 'Pending' : 'Running',
    startedMs: neverStarted ? undefined : nowMs,
    conditions: neverStarted ? undefined : run.status.conditions,
    epoch: run.status.epoch + 1,
    waits: [{ kind: 'controller', sinceMs: nowMs }],
    message: undefined,
    finishedMs: undefined,
    halt: undefined,
  });
  draft.labelPhase();
  return draft.toPatch();
}
