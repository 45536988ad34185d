import Anser from 'anser';
import type { NodeId } from '../model/node';
import type { RunKey } from '../model/objects';

/** The browser holds no more lines than this, and fetches others as the reader scrolls to them. */
export const MAX_LINES = 5000;
const ESCAPE = '\u001b';

/** A step's log. Any other node, or none, stands for the logs of all steps inside it. */
export interface LogAddress extends RunKey {
  /** What the key names, if not a Workflow. */
  readonly kind?: 'TaskAction';
  readonly nodeId?: NodeId;
  /** The present attempt's if unset. */
  readonly epoch?: number;
  readonly container?: string;
}

export interface Line {
  /** From 1, within its own log. */
  readonly number: number;
  readonly text: string;
  readonly timeMs?: number;
  /** Whose it is, among the lines of several steps. */
  readonly nodeId?: NodeId;
  /** Where a search matched. */
  readonly span?: readonly [start: number, end: number];
}

export interface LogExcerpt {
  readonly lines: readonly Line[];
  readonly total: number;
  /** No more lines will come. */
  readonly complete: boolean;
  /** Why lines are missing. */
  readonly notice?: string;
}

/** The newest lines of one log. Lines that came faster than they could be sent are left out. */
export type LogMessage = LogExcerpt & { readonly containers?: readonly string[] };

export interface MergedLogMessage {
  /** These replace all before. */
  readonly first: boolean;
  readonly lines: readonly Line[];
  readonly notice?: string;
}

export interface LogMatches {
  readonly matches: readonly Line[];
  /** Where to go on from, if the search has not reached the end. */
  readonly next?: string;
}

/**
 * Joins lines to the unbroken run of lines that is held, and drops what exceeds the limit from the far end. Lines that
 * do not touch it give nothing.
 */
export function joinLines(held: readonly Line[], more: readonly Line[]): readonly Line[] | undefined {
  const [first, last, moreFirst, moreLast] = [held[0], held.at(-1), more[0], more.at(-1)];
  if (!moreFirst || !moreLast) return held;
  if (!first || !last) return more;
  if (moreFirst.number > last.number + 1 || moreLast.number < first.number - 1) return undefined;
  const joined = [
    ...held.filter(({ number }) => number < moreFirst.number),
    ...more,
    ...held.filter(({ number }) => number > moreLast.number),
  ];
  return moreLast.number < last.number ? joined.slice(0, MAX_LINES) : joined.slice(-MAX_LINES);
}

/** What a terminal would be left showing of a line that a progress meter rewrote with carriage returns. */
export function lastRewrite(text: string): string {
  return text.includes('\r') ? (text.split('\r').findLast(Boolean) ?? '') : text;
}

export function plainText(text: string): string {
  return text.includes(ESCAPE) ? Anser.ansiToText(text) : text;
}
