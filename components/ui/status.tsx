import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Status } from '@/lib/views/status';

const RING = <circle cx="8" cy="8" r="5.75" />;
const SLASHED_RING = <path d="M8 2.25a5.75 5.75 0 1 0 0 11.5 5.75 5.75 0 0 0 0-11.5M4 12l8-8" />;
const HOLLOW_SQUARE = <rect x="3" y="3" width="10" height="10" rx="2" />;

/** Shape, word and colour always go together, so that every screen reads in greyscale. */
const LOOKS: Record<Status, { word: string; color: string; shape: ReactNode }> = {
  'not-started': { word: 'Not started', color: 'text-muted', shape: <g strokeDasharray="1.5 3.02">{RING}</g> },
  waiting: {
    word: 'Waiting',
    color: 'text-waiting',
    shape: <path d="M3.75 2.25h8.5m-8.5 11.5h8.5M5 2.25v2.5L8 8l3-3.25v-2.5m-6 11.5v-2.5L8 8l3 3.25v2.5" />,
  },
  running: {
    word: 'Running',
    color: 'text-running',
    shape: (
      <>
        <g opacity="0.3">{RING}</g>
        <path d="M8 2.25A5.75 5.75 0 0 1 13.75 8" strokeWidth="2" />
      </>
    ),
  },
  suspended: { word: 'Suspended', color: 'text-suspended', shape: <path d="M5.5 3.5v9m5-9v9" strokeWidth="2.5" /> },
  succeeded: { word: 'Succeeded', color: 'text-succeeded', shape: <path d="m3 8.5 3.5 3.5L13 4.5" strokeWidth="2" /> },
  failed: {
    word: 'Failed',
    color: 'text-failed',
    shape: (
      <>
        <rect x="2.5" y="2.5" width="11" height="11" rx="2" fill="currentColor" />
        <path d="m5.75 5.75 4.5 4.5m0-4.5-4.5 4.5" className="stroke-surface" />
      </>
    ),
  },
  error: { word: 'Error', color: 'text-error', shape: <path d="M8 2.25 14.25 13.25H1.75ZM8 6.5V9m0 2.25v.01" /> },
  skipped: { word: 'Skipped', color: 'text-muted', shape: SLASHED_RING },
  stopped: { word: 'Stopped', color: 'text-muted', shape: HOLLOW_SQUARE },
};

/** A text-colour class; draw with `currentColor`. */
export function statusColor(status: Status): string {
  return LOOKS[status].color;
}

interface StatusGlyphProps {
  status: Status;
  /** The word stands beside it, so a screen reader need not announce it twice. */
  decorative?: boolean;
  /** For a glyph that stands for a kind, such as a filter, and not for something that runs. */
  still?: boolean;
  className?: string;
}

export function StatusGlyph({ status, decorative, still, className }: StatusGlyphProps): ReactNode {
  const { word, color, shape } = LOOKS[status];
  return (
    <svg
      viewBox="0 0 16 16"
      width="16"
      height="16"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.5"
      strokeLinecap="round"
      strokeLinejoin="round"
      {...(decorative ? { 'aria-hidden': true } : { role: 'img', 'aria-label': word })}
      className={clsx('shrink-0', color, status === 'running' && !still && 'animate-spin', className)}
    >
      {shape}
    </svg>
  );
}

/** `label` refines the word, as in "Terminating…" or "Needs approval". */
export function StatusBadge({ status, label }: { status: Status; label?: string }): ReactNode {
  return (
    <span
      data-status={status}
      className={clsx(
        'inline-flex h-6 shrink-0 items-center gap-1.5 rounded-full border pr-2.5 pl-1.5 text-xs font-medium',
        status !== 'succeeded' && statusColor(status),
      )}
    >
      <StatusGlyph status={status} decorative className="size-3.5" />
      {label ?? LOOKS[status].word}
    </span>
  );
}
