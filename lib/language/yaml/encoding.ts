import type { Position } from '../fault';

/** UTF-16 shows by its mark or, without one, by the zero byte beside the first ASCII character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? 'utf-16be' : 'utf-8';
}

/** Turns offsets into lines and columns. */
export function positionsIn(text: string, firstLine = 1): (offset: number) => Position {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: firstLine + low, column: offset - (starts[low] ?? 0) + 1 };
  };
}

/** Files that were joined with `cat` keep a mark at the start of each. */
function tidied(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/^\ufeff+/gm, '');
}

/** The text with plain line ends and no byte order marks; or where its bytes stop making sense. */
export function decode(input: string | Uint8Array): string | Position {
  if (typeof input === 'string') return tidied(input);
  try {
    return tidied(new TextDecoder(encodingOf(input), { fatal: true }).decode(input));
  } catch {
    const text = tidied(new TextDecoder(encodingOf(input)).decode(input));
    return positionsIn(text)(Math.max(0, text.indexOf('\ufffd')));
  }
}
