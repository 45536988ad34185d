import type { LogLine } from '@/controller/ports/logs';
import { compileRegex } from '@/lib/language/regex';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { type Query, timeMs, wholeNumber } from './list-options';

/** Kubernetes' PodLogOptions, and Argo's `grep`. */
export interface LogOptions {
  readonly container: string;
  readonly follow: boolean;
  readonly tailLines?: number;
  readonly limitBytes?: number;
  /** The line as the client is to get it; `undefined` if it is not wanted. */
  format(line: LogLine): string | undefined;
}

export function logOptions(query: Query, nowMs: number): LogOptions {
  if (query['logOptions.previous'] === 'true') {
    throw new HeadwayError(
      'Invalid',
      "logOptions.previous: a step's container is never restarted, so it has no earlier log",
    );
  }
  const sinceMs = sinceMsOf(query, nowMs);
  const stamps = query['logOptions.timestamps'] === 'true';
  const wanted = grepOf(query.grep);
  return {
    container: query['logOptions.container'] || 'main',
    follow: query['logOptions.follow'] === 'true',
    tailLines: wholeNumber(query, 'logOptions.tailLines'),
    limitBytes: wholeNumber(query, 'logOptions.limitBytes'),
    format({ text, timeMs: writtenMs }) {
      if ((writtenMs ?? sinceMs) < sinceMs || !wanted(text)) return undefined;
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

function grepOf(pattern: string | undefined): (text: string) => boolean {
  if (!pattern) return () => true;
  try {
    const regex = compileRegex(pattern);
    return (text) => regex.matcher(text).find();
  } catch (error) {
    throw new HeadwayError('Invalid', `grep: ${messageOf(error)}`);
  }
}
