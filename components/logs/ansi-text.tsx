import Anser from 'anser';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { type Line, lastRewrite } from '@/lib/views/logs';

/** The theme's own colours, which can be read on its surfaces; a terminal's cannot. */
const COLOURS: Partial<Record<string, string>> = {
  black: 'text-muted',
  red: 'text-failed',
  green: 'text-succeeded',
  yellow: 'text-waiting',
  blue: 'text-running',
  magenta: 'text-suspended',
  cyan: 'text-[light-dark(#0b6b78,#56d4e0)]',
};
const CUBE_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const DECORATIONS: Partial<Record<Anser.DecorationName, string>> = {
  bold: 'font-bold',
  dim: 'text-muted',
  italic: 'italic',
  underline: 'underline',
  strikethrough: 'line-through',
};

/** A line as React text, so nothing that a step prints can become markup. */
export const AnsiText = memo(function AnsiText({ line: { text, span } }: { line: Line }): ReactNode {
  if (span) {
    return (
      <>
        {text.slice(0, span[0])}
        <mark className="rounded-xs bg-waiting/30 text-text">{text.slice(...span)}</mark>
        {text.slice(span[1])}
      </>
    );
  }
  return Anser.ansiToJson(lastRewrite(text), { use_classes: true, remove_empty: true }).map((part, index) => (
    <span
      key={index}
      className={clsx(
        COLOURS[colourName(part.fg, part.fg_truecolor)],
        part.bg && 'bg-sunken',
        part.decorations.map((each) => DECORATIONS[each]),
      )}
    >
      {part.content}
    </span>
  ));
});

/** The nearest of the eight basic colours. */
function colourName(name: string | null, trueColour: string | null): string {
  const cube = Number(/^ansi-palette-(\d+)$/.exec(name ?? '')?.[1]) - 16;
  const levels =
    trueColour?.split(',').map(Number) ??
    (cube < 216 ? [cube / 36, (cube / 6) % 6, cube % 6].map(Math.floor) : undefined);
  if (!levels) return name?.replace(/^ansi-(bright-)?/, '') ?? '';
  const brightest = Math.max(...levels);
  return CUBE_NAMES[levels.reduce((bits, level, bit) => bits | (Number(level > brightest * 0.6) << bit), 0)] ?? '';
}
