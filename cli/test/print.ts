import type { Played } from '@/controller/workflow-tests/play/player';
import type { FileFault } from '@/controller/workflow-tests/play/subject';
import { formatPath } from '@/lib/language/fault';
import { GLYPHS } from '../run/glyphs';
import { treeLines } from '../run/tree';
import { harmless, painter } from '../terminal';
import type { Case } from './junit';

const TREE_LINES = 40;
const GLYPH_OF = { passed: GLYPHS.succeeded, failed: GLYPHS.failed, error: GLYPHS.error };

/** In the form that editors follow. */
export function placeText({ file, position }: Pick<FileFault, 'file' | 'position'>): string {
  return position ? `${file}:${position.line}:${position.column}` : file;
}

export function faultJson({ file, position, path, message }: FileFault): object {
  return { file, ...position, path: formatPath(path), message };
}

export function treeOf({ run, nowMs }: Played): string[] {
  return treeLines(run, { nowMs, paint: (_, text) => text, room: TREE_LINES });
}

export function printCase({ name, outcome, lines }: Case, remark = ''): void {
  const paint = painter(process.stdout);
  const [glyph, colour] = GLYPH_OF[outcome];
  console.log(`${paint(colour, glyph)} ${harmless(name)}${remark && paint('dim', `  ${remark}`)}`);
  if (lines.length > 0) console.log(`${lines.map((line) => `    ${harmless(line)}`.trimEnd()).join('\n')}\n`);
}
