import type { NodeId, RunNode } from '../model/node';
import type { RunKey } from '../model/objects';
import { isFailure } from '../model/phases';
import type { Run } from '../model/run';
import { stepPath } from './names';
import { type StyledLine, styledLine } from './terminal';

/** The browser holds no more lines than this, and fetches others as the reader scrolls to them. */
export const MAX_LINES = 5000;

/** A step's log. Any other node, or none, stands for the logs of all steps inside it. */
export interface LogAddress extends RunKey {
  /** What the key names, if not a Workflow. */
  readonly kind?: 'TaskAction';
  readonly nodeId?: NodeId;
  /** The present attempt's if unset. */
  readonly epoch?: number;
  readonly container?: string;
}

/** Whose a line is, among the lines of several logs. */
export type LineSource = Pick<LogAddress, 'nodeId' | 'epoch' | 'container'>;

export interface Line extends LineSource {
  /** From 1, within its own log. */
  readonly number: number;
  readonly text: string;
  readonly timeMs?: number;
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

/** Names the log that a line is from, among the lines of several. */
export function sourceOf({ nodeId, epoch, container }: LineSource): string {
  return `${nodeId} ${epoch} ${container}`;
}

const styledLines = new WeakMap<Line, StyledLine>();

/** Colours go on from one line to the next of the same log. A line is read once, when it first comes. */
export function withStyles(lines: readonly Line[]): StyledLine[] {
  const carried = new Map<string, readonly string[]>();
  return lines.map((line) => {
    const styled = styledLines.get(line) ?? styledLine(line.text, carried.get(sourceOf(line)) ?? []);
    styledLines.set(line, styled);
    carried.set(sourceOf(line), styled.styles);
    return styled;
  });
}

/** The step, with the attempt and the container where those tell it from others. */
export function logLabel({ nodes }: Run, node: RunNode, container: string | undefined): string {
  const isEarlier = nodes.get(node.id)?.epoch !== node.epoch;
  const notes = [
    container !== 'main' && container,
    node.role === 'attempt' && `attempt ${node.index + 1}`,
    isEarlier && 'before a retry',
  ].filter(Boolean);
  return stepPath(nodes, node) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
}

/** It was handed to a runner, but ended before its command began. */
export function neverStarted({ phase, step, outputs }: RunNode): boolean {
  return isFailure(phase) && step?.runningMs === undefined && outputs?.exitCode === undefined;
}
