'use client';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { formatDuration, formatElapsed } from '@/lib/format/quantities';
import { formatAbsolute, formatRelative } from '@/lib/format/time';
import type { RunSummary } from '@/lib/model/summary';
import { Tooltip } from '../ui/tooltip';
import { useClock } from './use-now';

export const RelativeTime = memo(function RelativeTime({
  ms,
  className,
}: {
  ms: number;
  className?: string;
}): ReactNode {
  const text = useClock((nowMs) => formatRelative(ms, nowMs));
  return (
    <Tooltip content={<AbsoluteTime ms={ms} />}>
      <time dateTime={new Date(ms).toISOString()} className={clsx('whitespace-nowrap tabular-nums', className)}>
        {text}
      </time>
    </Tooltip>
  );
});

/** A component, so that a long list formats only the one date that is pointed at. */
function AbsoluteTime({ ms }: { ms: number }): ReactNode {
  return formatAbsolute(ms);
}

/** Ticks until it has an end. */
export function Duration(props: { startMs: number; endMs?: number; className?: string }): ReactNode {
  const { startMs, endMs } = props;
  const text = useClock((nowMs) =>
    endMs === undefined ? formatElapsed(nowMs - startMs) : formatDuration(endMs - startMs),
  );
  return <span className={clsx('whitespace-nowrap tabular-nums', props.className)}>{text}</span>;
}

/** Over all its retries, without the pauses between them. */
export function RunDuration({
  run: { startedMs, finishedMs, ranBeforeMs = 0 },
}: {
  run: Pick<RunSummary, 'startedMs' | 'finishedMs' | 'ranBeforeMs'>;
}): ReactNode {
  return startedMs !== undefined && <Duration startMs={startedMs - ranBeforeMs} endMs={finishedMs} />;
}
