import clsx from 'clsx';
import type { ReactNode } from 'react';

/** Generated names and loop items differ at their end, so the end is what must stay. */
export function MiddleTruncate(props: { text: string; keep?: number; className?: string }): ReactNode {
  const { text, keep = 6, className } = props;
  const characters = Array.from(text);
  if (characters.length <= 3 * keep) return <span className={clsx('block min-w-0 truncate', className)}>{text}</span>;
  const tail = tailLength(characters, keep);
  return (
    <span title={text} className={clsx('relative flex min-w-0', className)}>
      {/* Two boxes would be read, searched and copied as two words. */}
      <span className="absolute inset-0 truncate opacity-0">{text}</span>
      <span
        aria-hidden
        data-text={characters.slice(0, -tail).join('')}
        className="overflow-hidden text-ellipsis whitespace-pre before:content-[attr(data-text)]"
      />
      <span
        aria-hidden
        data-text={characters.slice(-tail).join('')}
        className="shrink-0 whitespace-pre before:content-[attr(data-text)]"
      />
    </span>
  );
}

/** About `keep` characters, from the start of a word if one is near. */
function tailLength(characters: readonly string[], keep: number): number {
  const lengths = [0, 1, -1, 2, 3].map((more) => keep + more);
  return lengths.find((length) => /[\s\-_.,:/(]/.test(characters.at(-length - 1) ?? '')) ?? keep;
}
