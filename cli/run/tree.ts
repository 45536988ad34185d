import { formatDuration, formatElapsed, plural } from '@/lib/format/quantities';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { captionOf } from '@/lib/views/caption';
import { Outline } from '@/lib/views/outline';
import { progressOf } from '@/lib/views/progress';
import { type Row, rowsOf } from '@/lib/views/rows';
import { harmless, type Paint } from '../terminal';
import { GLYPHS } from './glyphs';

const BAR_WIDTH = 16;
const WIDEST_LABEL = 44;
const TIME_WIDTH = 7;

export interface TreeOptions {
  readonly nowMs: number;
  readonly paint: Paint;
  /** The most lines to give. */
  readonly room: number;
}

/** The run as the dashboard's tree shows it, a line a step. */
export function treeLines(run: Run, options: TreeOptions): string[] {
  const outline = new Outline(run);
  const all = rowsOf(outline, new Map());
  const rows = all.length > options.room ? mostTelling(all, options.room - 1) : all;
  const width = Math.min(WIDEST_LABEL, Math.max(0, ...rows.map(({ depth, label }) => depth * 2 + label.length)));
  const lines = rows.map((row) => lineOf(outline, row, width, options));
  const hidden = all.length - rows.length;
  return hidden > 0 ? [...lines, options.paint('dim', `… and ${plural(hidden, 'more step')}`)] : lines;
}

/** What is at work or has failed comes before what is still to start, and that before what went well. */
function mostTelling(rows: readonly Row[], count: number): Row[] {
  const rank = ({ item: { node } }: Row): number => {
    if (!node) return 1;
    return ['Succeeded', 'Skipped', 'Omitted'].includes(node.phase) ? 2 : 0;
  };
  const kept = new Set(rows.toSorted((a, b) => rank(a) - rank(b)).slice(0, count));
  return rows.filter((row) => kept.has(row));
}

function lineOf(outline: Outline, { item, depth, label }: Row, width: number, { nowMs, paint }: TreeOptions): string {
  const { node } = item;
  const [glyph, colour] = GLYPHS[outline.status(item).status];
  const filled = Math.round(progressOf(outline.run.nodes, node).fraction * BAR_WIDTH);
  const bar = paint(colour, '━'.repeat(filled)) + paint('dim', '─'.repeat(BAR_WIDTH - filled));
  const format = node && hasEnded(node.phase) ? formatDuration : formatElapsed;
  const time = node ? format((node.finishedMs ?? nowMs) - node.startedMs) : '';
  const name = fitted(harmless(label), Math.max(width - depth * 2, 8));
  const caption = paint('dim', harmless(captionOf(outline, item, { nowMs })));
  return `${'  '.repeat(depth)}${paint(colour, glyph)} ${name}  ${bar} ${time.padStart(TIME_WIDTH)}  ${caption}`.trimEnd();
}

function fitted(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1)}…` : text.padEnd(width);
}
