import type { Line, LogExcerpt } from '@/lib/views/logs';
import type { Attempt, RunFiles } from './runner';

export interface LogRef {
  readonly attempt: Attempt;
  readonly container: string;
}

export type LogLine = Pick<Line, 'number' | 'text' | 'timeMs'>;
export type LogPage = LogExcerpt;

export interface StreamOptions {
  readonly from: number;
  readonly follow: boolean;
  readonly signal: AbortSignal;
  /** For a search. A source may ask it about the text of many whole lines, and leave them out if it says no. */
  readonly mayMatch?: (text: string) => boolean;
}

/** Reads steps' output, on any replica and in any mode. A step that has written nothing has an empty log. */
export interface LogSource {
  containers(attempt: Attempt): Promise<string[]>;
  /** `count` lines from line `from`; without `from`, the last ones. */
  page(log: LogRef, range: { readonly from?: number; readonly count: number }): Promise<LogPage>;
  /** Batches of lines from line `from` on, read no faster than they are taken. With `follow`, until the step ends. */
  stream(log: LogRef, options: StreamOptions): AsyncIterable<readonly LogLine[]>;
}

/** Where a pod's logs are put before the pod is deleted. They go when their run leaves the history. */
export interface LogArchive extends RunFiles {
  /** The first that is put for an attempt stays. */
  put(attempt: Attempt, packed: string): Promise<void>;
  get(attempt: Attempt): Promise<string | undefined>;
}
