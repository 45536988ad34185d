import type { LogLine } from '@/controller/ports/logs';
import { HeadwayError } from '@/lib/model/errors';
import { type Matcher, regexMatcher } from '../logs/matcher';
import { isSet } from '../request';
import { type Query, timeMs, wholeNumber } from './list-options';

/** Kubernetes' PodLogOptions, and Argo's `grep`. */
export interface LogOptions {
  readonly container: string;
  readonly follow: boolean;
  readonly tailLines?: number;
  readonly limitBytes?: number;
  readonly grep?: Matcher;
  /** The line as the client is to get it; `undefined` if it is too old. */
  format(line: LogLine): string | undefined;
}

export function logOptions(query: Query, nowMs: number): LogOptions {
  if (isSet(query, 'logOptions.previous')) {
    throw new HeadwayError(
      'Invalid',
      "logOptions.previous: a step's container is never restarted, so it has no earlier log",
    );
  }
  const sinceMs = sinceMsOf(query, nowMs);
  const stamps = isSet(query, 'logOptions.timestamps');
  return {
    container: query['logOptions.container'] || 'main',
    follow: isSet(query, 'logOptions.follow'),
    tailLines: wholeNumber(query, 'logOptions.tailLines'),
    limitBytes: wholeNumber(query, 'logOptions.limitBytes'),
    grep: query.grep ? regexMatcher(query.grep, 'grep') : undefined,
    format({ text, timeMs: writtenMs }) {
      if ((writtenMs ?? sinceMs) < sinceMs) return undefined;
      return stamps && writtenMs !== undefined ? `${new Date(writtenMs).toISOString()} ${text}` : text;
    },
  };
}

function sinceMsOf(query: Query, nowMs: number): number {
  const agoSeconds = wholeNumber(query, 'logOptions.sinceSeconds');
  if (agoSeconds) return nowMs - agoSeconds * 1000;
  const atSeconds = wholeNumber(query, 'logOptions.sinceTime.seconds');
  return timeMs('logOptions.sinceTime', query['logOptions.sinceTime']) ?? (atSeconds ?? 0) * 1000;
}
