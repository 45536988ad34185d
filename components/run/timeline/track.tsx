import clsx from 'clsx';
import type { CSSProperties, ReactNode } from 'react';
import { formatDuration } from '@/lib/format/quantities';
import { usualMs } from '@/lib/views/estimates';
import type { Item } from '@/lib/views/item';
import { runningTime, withoutPauses } from '@/lib/views/pauses';
import { formatFraction } from '@/lib/views/progress';
import { type Segment, type Span, segmentsOf, share, waitSegments } from '@/lib/views/timeline';
import { statusColor } from '../../ui/status';
import { useOutline, useRunPage } from '../store/run-store';

const WAIT_FILL = 'border border-current/40 bg-surface before:hatched before:absolute before:inset-0 before:opacity-35';

const RETRY_LINE = 'border-l border-dashed border-accent';

interface TrackProps {
  item: Item;
  /** With the `pauses` cut out. */
  range: Span;
  pauses: readonly Span[];
  nowMs: number;
  critical: boolean;
}

/** One item's attempts and waits. */
export function Track({ item, range, pauses, nowMs, critical }: TrackProps): ReactNode {
  const { outline, estimates } = useOutline();
  const { retired } = useRunPage();
  const { nodes, status, metadata } = outline.run;
  const isEntrypoint = !item.parent && !item.hook;
  const segments = [
    ...(item.node ? segmentsOf(nodes, retired, item.node, nowMs) : []),
    ...(isEntrypoint ? waitSegments(status, nowMs) : []),
  ].map((segment) => withoutPauses(segment, pauses));
  const usual = usualMs(estimates, metadata.name, item.name);
  return (
    <>
      {pauses.map(({ startMs, endMs }) => (
        <span
          key={startMs}
          title={`Retried ${formatDuration(endMs - startMs)} later`}
          className={clsx('absolute inset-y-0 w-1', RETRY_LINE)}
          style={{ left: `${share(runningTime(endMs, pauses), range) * 100}%` }}
        />
      ))}
      {segments.map((segment, index) => (
        <Bar key={index} segment={segment} range={range} thin={item.kind !== 'step'} critical={critical} />
      ))}
      {item.node && usual !== undefined && segments.length > 0 && (
        <span
          title={`Usually takes ~${formatDuration(usual)}`}
          className="absolute inset-y-1.5 border-l-2 border-dotted border-muted"
          style={{ left: `${share(runningTime(item.node.startedMs, pauses) + usual, range) * 100}%` }}
        />
      )}
      {critical && <span className="sr-only">On the critical path.</span>}
    </>
  );
}

function Bar(props: { segment: Segment; range: Span; thin: boolean; critical: boolean }): ReactNode {
  const { segment, range, thin, critical } = props;
  const { kind, status, label, progress, startMs, endMs } = segment;
  if (endMs < range.startMs || startMs > range.endMs) return null;
  const [from, to] = [Math.max(0, share(startMs, range)), Math.min(1, share(endMs, range))];
  const place: CSSProperties = { left: `min(${from * 100}%, 100% - 3px)`, width: `max(3px, ${(to - from) * 100}%)` };
  const text = [label, progress && formatFraction(progress), formatDuration(endMs - startMs)]
    .filter(Boolean)
    .join(', ');
  const fill = kind === 'wait' ? WAIT_FILL : status === 'succeeded' || progress ? 'bg-current/40' : 'bg-current/80';
  return (
    <span
      title={text}
      style={place}
      className={clsx(
        'absolute top-1/2 flex -translate-y-1/2 items-center overflow-hidden rounded-[3px]',
        thin ? 'h-1.5' : 'h-4.5',
        statusColor(status),
        fill,
        critical && kind === 'work' && !thin && 'outline-[1.5px] -outline-offset-1 outline-text',
      )}
    >
      {progress && (
        <span
          className="absolute inset-y-0 left-0 bg-current/70"
          style={{ width: `${(progress.done / progress.total) * 100}%` }}
        />
      )}
      <span
        className={
          (kind === 'wait' || progress) && !thin && to - from > 0.2
            ? clsx('relative truncate bg-surface px-1 text-xs @max-2xl:sr-only', progress ? 'mr-1 ml-auto' : 'ml-2')
            : 'sr-only'
        }
      >
        {text}
      </span>
    </span>
  );
}

export function Legend({ pauses }: { pauses: readonly Span[] }): ReactNode {
  const pausedMs = pauses.reduce((sum, { startMs, endMs }) => sum + endMs - startMs, 0);
  const { estimates } = useOutline();
  const entries = [
    { text: 'Working', look: 'w-4 rounded-[3px] bg-muted/50' },
    { text: 'Waiting', look: `relative w-4 rounded-[3px] text-waiting ${WAIT_FILL}` },
    { text: 'Critical path', look: 'w-4 rounded-[3px] border-[1.5px] border-text' },
    ...(estimates ? [{ text: 'Usual end', look: 'border-l-2 border-dotted border-muted' }] : []),
    ...(pausedMs > 0 ? [{ text: `Retry, ${formatDuration(pausedMs)} left out`, look: RETRY_LINE }] : []),
  ];
  return (
    <ul className="ml-auto flex flex-wrap justify-end gap-x-4 text-xs text-muted">
      {entries.map(({ text, look }) => (
        <li key={text} className="flex items-center gap-1.5 whitespace-nowrap">
          <span className={clsx('h-2.5', look)} />
          {text}
        </li>
      ))}
    </ul>
  );
}
