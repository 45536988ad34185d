// What a terminal would show of a step's output. Only colours, styles and links are kept of its escape sequences.
import { parse } from '@ansi-tools/parser';

const ESCAPE = '\u001b';
/** Later styles replace earlier ones, so only this many are carried from line to line. */
const MAX_CARRIED = 16;
const HYPERLINK = '8';

/** A part of a line. `styles` are the escape sequences in force for it. */
export interface StyledText {
  readonly text: string;
  readonly styles: readonly string[];
  readonly link?: string;
}

export interface StyledLine {
  readonly parts: readonly StyledText[];
  /** Those in force at its end, which go on into the next line. */
  readonly styles: readonly string[];
}

export function styledLine(line: string, carried: readonly string[]): StyledLine {
  let [styles, link]: [readonly string[], string | undefined] = [carried, undefined];
  const parts: StyledText[] = [];
  for (const code of line.includes(ESCAPE) ? parse(line) : [{ type: 'TEXT', raw: line } as const]) {
    if (code.type === 'TEXT') parts.push({ text: code.raw, styles, link });
    else if (code.type === 'OSC' && code.command === HYPERLINK) link = webAddress(code.params.slice(1).join(';'));
    else if (code.type === 'CSI' && code.command === 'm') {
      const kept = Number(code.params[0] ?? 0) > 0 ? styles.filter((each) => each !== code.raw) : [];
      styles = [...kept, code.raw].slice(-MAX_CARRIED);
    }
  }
  return { parts: lastRewrite(parts), styles };
}

function webAddress(url: string): string | undefined {
  return /^https?:\/\//i.test(url) ? url : undefined;
}

/** A progress meter rewrites its line after a carriage return. */
function lastRewrite(parts: readonly StyledText[]): readonly StyledText[] {
  const pieces = parts.flatMap((part) =>
    part.text.split('\r').map((text, index) => ({ part: { ...part, text }, restarts: index > 0 })),
  );
  const end = pieces.findLastIndex(({ part }) => part.text !== '');
  const start = pieces.findLastIndex(({ restarts }, index) => restarts && index <= end);
  return pieces.slice(Math.max(0, start), end + 1).map(({ part }) => part);
}

export function plainText(line: string): string {
  return line.includes(ESCAPE)
    ? parse(line)
        .map((code) => (code.type === 'TEXT' ? code.raw : ''))
        .join('')
    : line;
}
