import { FRESH } from '@/lib/base/spread';
import { parseDurationMs } from '@/lib/language/duration';
import { evaluateCondition } from '@/lib/language/expr';
import { layered, scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import type { RunNode } from '@/lib/model/node';
import { specOf } from '@/lib/model/run';
import type { RetryStrategy } from '@/lib/model/template';
import type { Pass } from '../pass';
import { fillFor, lastRetryValues, templateScope } from '../scope';
import { wholeNumber } from '../scope/items';
import { attemptAt } from '../scope/results';
import { templateFor } from '../templates';
import { NodeFault } from '../types';

/** Faults of the platform that tend to pass by themselves. */
const TRANSIENT =
  /timeout|timed out|connection (reset|refused|closed)|too many requests|exceeded quota|unavailable|broken pipe|unexpected EOF/i;

export function strategyOf(pass: Pass, retry: RunNode): RetryStrategy {
  const { expression, ...rest } =
    templateFor(pass.run, retry).template.retryStrategy ?? specOf(pass.run).retryStrategy ?? {};
  // The expression is filled in later, when there is a last attempt for it to read.
  return { ...FRESH, ...fillFor(pass, retry, rest), expression };
}

export function limitOf({ limit }: RetryStrategy): number | undefined {
  return limit === undefined || limit === '' ? undefined : Number(wholeNumber('retryStrategy.limit', limit));
}

function policyAllows({ retryPolicy, expression }: RetryStrategy, { phase, message = '' }: RunNode): boolean {
  switch (retryPolicy || (expression ? 'Always' : 'OnFailure')) {
    case 'Always':
      return true;
    case 'OnFailure':
      return phase === 'Failed';
    case 'OnError':
      return phase === 'Error';
    case 'OnTransientError':
      return TRANSIENT.test(message);
    default:
      throw new NodeFault(`'${retryPolicy}' is not a retry policy`);
  }
}

function expressionAllows(pass: Pass, retry: RunNode, last: RunNode, expression: string): boolean {
  const scope = layered(scopeOf({ retries: String(last.index), ...lastRetryValues(last) }), templateScope(pass, retry));
  const timeAndRandom = pass.timeAndRandom(last.name);
  return evaluateCondition(substitute(expression, scope, timeAndRandom), scope, timeAndRandom);
}

/** When `backoff.maxDuration`, which runs from the first attempt, is over. */
export function maxDurationEndMs(pass: Pass, retry: RunNode, { backoff }: RetryStrategy): number | undefined {
  const first = attemptAt(pass.nodes, retry, 0);
  if (!backoff?.maxDuration || !first) return undefined;
  // A retry of the whole run starts the clock again.
  return Math.max(first.startedMs, retry.startedMs) + parseDurationMs(backoff.maxDuration);
}

export function nextAttemptMs({ backoff }: RetryStrategy, last: RunNode): number {
  const baseMs = backoff?.duration ? parseDurationMs(backoff.duration) : 0;
  const factor = Number(backoff?.factor || 1);
  if (!(factor >= 0)) throw new NodeFault(`retryStrategy.backoff.factor must be a number, and is '${backoff?.factor}'`);
  const capMs = backoff?.cap ? parseDurationMs(backoff.cap) : 2 ** 42;
  return (
    (last.finishedMs ?? last.startedMs) + (baseMs && Math.min(Math.round(baseMs * (factor || 1) ** last.index), capMs))
  );
}

/** Why a failed attempt is the last; nothing if another follows. */
export function reasonToGiveUp(pass: Pass, retry: RunNode, strategy: RetryStrategy, last: RunNode): string | undefined {
  if (!policyAllows(strategy, last)) return last.message ?? '';
  if (last.index >= (limitOf(strategy) ?? Number.POSITIVE_INFINITY)) return 'No more retries left';
  const endMs = maxDurationEndMs(pass, retry, strategy) ?? Number.POSITIVE_INFINITY;
  if ((last.finishedMs ?? 0) >= endMs) return 'Max duration limit exceeded';
  if (nextAttemptMs(strategy, last) > endMs) return 'Backoff would exceed max duration limit';
  if (strategy.expression && !expressionAllows(pass, retry, last, strategy.expression)) {
    return 'retryStrategy.expression evaluated to false';
  }
  return undefined;
}
