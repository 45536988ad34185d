import { stripVTControlCharacters } from 'node:util';

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35 };
export type Colour = keyof typeof COLOURS;
export type Paint = (colour: Colour, text: string) => string;

export function painter(stream: NodeJS.WriteStream): Paint {
  const coloured = stream.isTTY && stream.hasColors();
  return (colour, text) => (coloured && text ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text);
}

/** A step's own words, on one line, with nothing that could move the cursor or command the terminal. */
export function harmless(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t]/gu, ' ');
}

/** The last lines of a terminal, drawn over again and again. */
export class Screen {
  private height = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** Lines that can still be reached to be drawn over. */
  get room(): number {
    return Math.max((this.stream.rows || 24) - 1, 4);
  }

  draw(lines: readonly string[]): void {
    const back = this.height > 0 ? `\x1b[${this.height}A` : '';
    // With wrapping off, a long line is cut by the terminal, which alone knows how wide each character is.
    this.stream.write(`\x1b[?7l\r${back}${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[J\x1b[?7h`);
    this.height = lines.length;
  }
}
