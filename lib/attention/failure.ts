import { isFailure } from '../model/phases';
import type { RunSummary } from '../model/summary';
import { plainMessage } from '../views/messages';
import { clipMiddle } from '../views/names';
import { type Concern, sentence } from './concern';

const MAX_CAUSE_LENGTH = 1000;

/** Nothing for a run that was stopped or terminated, since somebody meant that. */
export function failureOf(run: RunSummary): Concern | undefined {
  const { namespace, name, uid, phase, failure, message, stuck, finishedMs = run.createdMs } = run;
  if (!isFailure(phase) || run.shutdown) return undefined;
  const cause = plainMessage(failure?.message ?? message ?? `It ended as ${phase}`);
  return {
    namespace,
    name,
    uid,
    nodeId: failure?.nodeId,
    step: failure?.displayName,
    kind: 'failed',
    // A run that is retried can fail again.
    key: `failed/${uid}/${finishedMs}`,
    sinceMs: finishedMs,
    cause: sentence(clipMiddle(cause, MAX_CAUSE_LENGTH)),
    evidence: stuck ? [{ text: stuck.cause }] : [],
    wayOut: stuck?.wayOut ?? 'Mend the cause, and retry the run. What succeeded is kept.',
    remedy: { action: stuck ? 'open' : 'retry' },
  };
}
