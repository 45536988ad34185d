import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { percentOf } from '@/lib/format/quantities';
import type { Status } from '@/lib/views/status';
import { statusColor } from './status';

interface ProgressBarProps {
  label: string;
  done: number;
  total: number;
  status?: Status;
  /** Hatched: worked out from earlier runs, not reported. */
  estimated?: boolean;
  /** The total is not known, so no share is shown. */
  indeterminate?: boolean;
  /** The bar does not shrink for as long as this stays the same, even if the total grows. */
  growsWhile?: number;
  valueText?: string;
  /** Replaces the default height and corners. */
  className?: string;
}

export function ProgressBar(props: ProgressBarProps): ReactNode {
  const {
    label,
    done,
    total,
    status = 'running',
    estimated,
    indeterminate,
    growsWhile,
    valueText,
    className = 'h-1 rounded-full',
  } = props;
  const given = total > 0 && !indeterminate ? Math.min(1, Math.max(0, done / total)) : 0;
  const [most, setMost] = useState({ share: given, growsWhile });
  if (most.growsWhile !== growsWhile || (growsWhile !== undefined && given > most.share))
    setMost({ share: given, growsWhile });
  const share = growsWhile === undefined ? given : Math.max(given, most.share);
  const percent = percentOf(share);
  return (
    <div
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- a <progress> cannot be hatched in every browser
      role="progressbar"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={100}
      aria-valuenow={indeterminate ? undefined : percent}
      aria-valuetext={valueText ?? `${estimated ? '~' : ''}${percent}%`}
      className={clsx(
        'overflow-hidden',
        status === 'failed' || status === 'error' ? 'bg-failed/20' : 'bg-border',
        className,
      )}
    >
      <div
        className={clsx(
          'h-full transition-[width]',
          status === 'succeeded' ? 'text-succeeded/45' : statusColor(status),
          indeterminate ? 'hatched opacity-40' : estimated ? 'hatched' : 'bg-current',
        )}
        style={{ width: `${indeterminate ? 100 : share * 100}%` }}
      />
    </div>
  );
}
