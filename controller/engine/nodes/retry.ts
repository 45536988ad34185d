import type { RunNode } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { interruption } from '../ending';
import { haltVerdict, yieldWait } from '../gate';
import type { Pass } from '../pass';
import { lastAttempt } from '../scope/results';
import { startAttempt } from '../start/invoke';
import { AWAIT_CHILDREN, type Outcome } from '../types';
import { limitOf, nextAttemptMs, reasonToGiveUp, strategyOf } from './retry-policy';

function nextAttempt(pass: Pass, retry: RunNode, index: number): Outcome {
  const wait = yieldWait(pass);
  if (wait) return { waits: [wait] };
  startAttempt(pass, retry, index);
  return AWAIT_CHILDREN;
}

export function evaluateRetry(pass: Pass, stored: RunNode): Outcome {
  const last = lastAttempt(pass.nodes, stored);
  const retry = pass.update(stored.id, { daemoned: last?.daemoned, served: stored.served ?? last?.daemoned });
  if (last && !hasEnded(last.phase)) return AWAIT_CHILDREN;
  if (last && !isFailure(last.phase)) return { phase: 'Succeeded', outputs: last.outputs };
  const halted = haltVerdict(pass, retry);
  if (halted) return { ...interruption(retry, halted), outputs: last?.outputs };
  // An attempt that a retry of the run reopened always runs, however the one before it ended.
  const index = pass.nodes.tally(retry.id).children.all;
  if (!last || !isFailure(last.phase) || pass.nodes.named(`${retry.name}(${index})`))
    return nextAttempt(pass, retry, index);

  const strategy = strategyOf(pass, retry);
  const reason = reasonToGiveUp(pass, retry, strategy, last);
  if (reason !== undefined) return { phase: last.phase, message: reason || undefined, outputs: last.outputs };
  const untilMs = nextAttemptMs(strategy, last);
  if (pass.nowMs >= untilMs) return nextAttempt(pass, retry, index);
  return { waits: [{ kind: 'timer', reason: 'backoff', retry: index, limit: limitOf(strategy), untilMs }] };
}
