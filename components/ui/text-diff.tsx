import clsx from 'clsx';
import { structuredPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';

/** Texts that differ in more lines than this are shown whole, since the cost of aligning them grows with its square. */
const MAX_EDITS = 1000;
const CONTEXT_LINES = 3;
const LINE =
  'block min-h-5 pr-2 pl-6 -indent-4 whitespace-pre-wrap no-underline wrap-anywhere before:inline-block before:w-4 before:indent-0';

function changedLines(before: string | undefined, after: string | undefined): string[][] {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  const patch =
    before !== undefined &&
    after !== undefined &&
    structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', options);
  if (patch) return patch.hunks.map(({ lines }) => lines);
  return [[...(before === undefined ? [] : [`-${before}`]), ...(after === undefined ? [] : [`+${after}`])]];
}

/** The lines that differ, with a few around them. A side that is unset does not exist. */
export function TextDiff({ before, after }: { before?: string; after?: string }): ReactNode {
  const hunks = useMemo(() => changedLines(before, after), [before, after]);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
    <div tabIndex={0} className="max-h-80 divide-y overflow-y-auto rounded-sm font-mono text-code/5">
      {hunks.map((lines, index) => (
        <div key={index}>
          {lines.map((line, place) => (
            <DiffLine key={place} mark={line[0]} text={line.slice(1)} />
          ))}
        </div>
      ))}
    </div>
  );
}

function DiffLine({ mark, text }: { mark?: string; text: string }): ReactNode {
  if (mark === '-') return <del className={clsx(LINE, "bg-failed/8 before:content-['−']")}>{text}</del>;
  if (mark === '+') return <ins className={clsx(LINE, "bg-succeeded/10 before:content-['+']")}>{text}</ins>;
  return <span className={clsx(LINE, "text-muted before:content-['']")}>{text}</span>;
}
