import { atOnce, type Work } from '@/lib/base/work';
import type { Run, RunHead, RunPatch } from '@/lib/model/run';
import { specOf } from '@/lib/model/run';
import { Draft } from '../draft';
import { withParameters } from './parameters';
import { applyInvalidation, retriedStatus } from './reopen';
import { invalidationFor, type RetryOptions } from './retry-plan';

/** The spec and the frozen templates of a run that goes on with these `name=value` parameters. */
export function retriedSpec(run: Run, parameters?: readonly string[]): Pick<RunHead, 'spec' | 'frozen'> {
  const { shutdown, ...spec } = withParameters(run.spec, parameters, specOf(run));
  return { spec, frozen: { ...run.frozen, spec: run.frozen.spec && withParameters(run.frozen.spec, parameters) } };
}

/** Keeps the results that are still valid, and leaves it to the ordinary evaluator to build the rest again. */
export function retry(run: Run, options: RetryOptions, nowMs: number): RunPatch {
  return atOnce(retrying(run, options, nowMs));
}

export function* retrying(run: Run, options: RetryOptions, nowMs: number): Work<RunPatch> {
  const draft = new Draft(run, nowMs);
  yield* applyInvalidation(draft, yield* invalidationFor(run, options));
  draft.setHead(retriedSpec(run, options.parameters));
  draft.setStatus(retriedStatus(run, nowMs));
  // A run that never got as far as a node is taken up from the beginning, its spec checked anew.
  if (run.nodes.size === 0) {
    draft.setHead({ frozen: {} });
    draft.setStatus({ phase: 'Pending', ranBeforeMs: undefined, startedMs: undefined, conditions: undefined });
  }
  draft.labelPhase();
  return yield* draft.patching();
}
