import Anser from 'anser';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import type { Line } from '@/lib/views/logs';
import type { StyledLine, StyledText } from '@/lib/views/terminal';

/** The theme's own colours, which can be read on its surfaces; a terminal's cannot. */
const COLOURS: Partial<Record<string, readonly [text: string, background: string]>> = {
  black: ['text-muted', ''],
  red: ['text-failed', 'bg-failed/25'],
  green: ['text-succeeded', 'bg-succeeded/25'],
  yellow: ['text-waiting', 'bg-waiting/25'],
  blue: ['text-running', 'bg-running/25'],
  magenta: ['text-suspended', 'bg-suspended/25'],
  cyan: ['text-[light-dark(#0b6b78,#56d4e0)]', 'bg-[light-dark(#0b6b7840,#56d4e040)]'],
};
const CUBE_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const DECORATIONS: Partial<Record<Anser.DecorationName, string>> = {
  bold: 'font-bold',
  dim: 'text-muted',
  italic: 'italic',
  underline: 'underline',
  strikethrough: 'line-through',
};

interface AnsiTextProps {
  line: Line;
  styled: StyledLine | undefined;
  /** For a line inside a button. */
  withoutLinks?: boolean;
}

/** A line as React text, so nothing that a step prints can become markup. */
export const AnsiText = memo(function AnsiText({
  line: { text, span },
  styled,
  withoutLinks,
}: AnsiTextProps): ReactNode {
  if (span) {
    return (
      <>
        {text.slice(0, span[0])}
        <mark className="rounded-xs bg-waiting/30 text-text">{text.slice(...span)}</mark>
        {text.slice(span[1])}
      </>
    );
  }
  return styled?.parts.map((part, index) =>
    part.link && !withoutLinks ? (
      <a
        key={index}
        href={part.link}
        title={part.link}
        target="_blank"
        rel="noreferrer"
        className={clsx('underline', classesOf(part))}
      >
        {part.text}
      </a>
    ) : (
      <span key={index} className={classesOf(part)}>
        {part.text}
      </span>
    ),
  );
});

function classesOf({ styles }: StyledText): string | undefined {
  const look = styles.length > 0 && Anser.ansiToJson(`${styles.join('')} `, { use_classes: true }).at(-1);
  if (!look) return undefined;
  // On a tint, the ordinary text colour is the one that can always be read.
  const colour = look.bg
    ? COLOURS[colourName(look.bg, look.bg_truecolor)]?.[1] || 'bg-border'
    : COLOURS[colourName(look.fg, look.fg_truecolor)]?.[0];
  return clsx(
    colour,
    look.decorations.map((each) => DECORATIONS[each]),
  );
}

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
