import clsx from 'clsx';
import { ChevronLeft, ChevronRight, Maximize, Minus, Plus } from 'lucide-react';
import { type CSSProperties, type ReactNode, useMemo, useState } from 'react';
import { usualMs } from '@/lib/views/estimates';
import { formatDuration } from '@/lib/views/format';
import type { Item } from '@/lib/views/item';
import {
  criticalPath,
  panned,
  runSpan,
  type Segment,
  type Span,
  segmentsOf,
  ticksOf,
  waitSegments,
  zoomed,
} from '@/lib/views/timeline';
import { useNow } from '../live/use-now';
import { IconButton } from '../ui/button';
import { statusColor } from '../ui/status';
import { useShortcuts } from '../ui/use-shortcuts';
import { ItemDuration } from './item-parts';
import { useOutline } from './outline-context';
import { Cell, ColumnHeader, RowList } from './row-list';
import { useRunPage } from './run-context';

const COLUMNS = 'grid-cols-[minmax(0,2fr)_minmax(0,3fr)] @2xl:grid-cols-[minmax(0,18rem)_3.5rem_minmax(0,1fr)]';
const TIME_COLUMN = 'text-right @max-2xl:hidden';
const WAIT_FILL = 'border border-current/40 bg-surface before:hatched before:absolute before:inset-0 before:opacity-35';
const MOST_TICKS = 8;
const ZOOM_STEP = 2;

export function TimelineView(): ReactNode {
  const { outline, selected } = useOutline();
  const { retired } = useRunPage();
  const nowMs = useNow();
  const whole = runSpan(outline.run, retired, nowMs);
  const [chosen, choose] = useState<Span>();
  const window = chosen ?? whole;
  const critical = useMemo(() => criticalPath(outline), [outline]);
  const ticks = ticksOf(window, whole.startMs, MOST_TICKS).map((offsetMs) => ({
    text: formatDuration(offsetMs),
    left: percent(whole.startMs + offsetMs, window),
  }));

  const zoom = (factor: number): void => {
    const anchor = selected?.node ? share(selected.node.startedMs, window) : 0.5;
    const next = zoomed(window, whole, factor, Math.min(1, Math.max(0, anchor)));
    choose(next.endMs - next.startMs < whole.endMs - whole.startMs ? next : undefined);
  };
  const pan = (widths: number): void =>
    choose(chosen && panned(chosen, whole, (chosen.endMs - chosen.startMs) * widths));
  useShortcuts({ f: () => choose(undefined) });

  return (
    <div
      className="flex min-h-0 flex-1 flex-col"
      onWheel={({ deltaX, currentTarget }) => deltaX && pan(deltaX / currentTarget.clientWidth)}
    >
      <RowList
        label="Timeline"
        columns={COLUMNS}
        header={
          <>
            <ColumnHeader className={TIME_COLUMN}>Time</ColumnHeader>
            <Axis ticks={ticks} />
          </>
        }
        cells={({ item }) => (
          <>
            <Cell className={TIME_COLUMN}>
              <ItemDuration item={item} />
            </Cell>
            <Cell className="relative h-full overflow-hidden">
              {ticks.map(({ text, left }) => (
                <span key={text} className="absolute inset-y-0 border-l border-border/60" style={{ left }} />
              ))}
              <Track item={item} window={window} nowMs={nowMs} critical={critical.has(item.id)} />
            </Cell>
          </>
        )}
      />
      <div className="flex h-10 shrink-0 items-center gap-0.5 border-t bg-surface px-3">
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoom(1 / ZOOM_STEP)} />
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoom(ZOOM_STEP)} />
        <IconButton icon={Maximize} label="Show the whole run" onClick={() => choose(undefined)} />
        {chosen && <IconButton icon={ChevronLeft} label="Earlier" onClick={() => pan(-0.5)} />}
        {chosen && <IconButton icon={ChevronRight} label="Later" onClick={() => pan(0.5)} />}
        <Legend />
      </div>
    </div>
  );
}

function Axis({ ticks }: { ticks: readonly { text: string; left: string }[] }): ReactNode {
  return (
    <ColumnHeader className="relative h-full overflow-hidden">
      <span className="sr-only">Attempts and waits</span>
      {ticks.map(({ text, left }) => (
        <span
          key={text}
          aria-hidden
          style={{ left }}
          className="absolute bottom-0 border-l pb-1.5 pl-1 font-normal whitespace-nowrap tabular-nums @max-2xl:odd:hidden"
        >
          {text}
        </span>
      ))}
    </ColumnHeader>
  );
}

function Track(props: { item: Item; window: Span; nowMs: number; critical: boolean }): ReactNode {
  const { item, window, nowMs, critical } = props;
  const { outline, estimates } = useOutline();
  const { retired } = useRunPage();
  const { nodes, status, metadata } = outline.run;
  const isEntrypoint = !item.parent && !item.hook;
  const segments = [
    ...(item.node ? segmentsOf(nodes, retired, item.node, nowMs) : []),
    ...(isEntrypoint ? waitSegments(status, nowMs) : []),
  ];
  const usual = usualMs(estimates, metadata.name, item.name);
  return (
    <>
      {segments.map((segment, index) => (
        <Bar key={index} segment={segment} window={window} thin={item.kind !== 'step'} critical={critical} />
      ))}
      {item.node && usual !== undefined && segments.length > 0 && (
        <span
          title={`Usually takes ~${formatDuration(usual)}`}
          className="absolute inset-y-1.5 border-l-2 border-dotted border-muted"
          style={{ left: percent(item.node.startedMs + usual, window) }}
        />
      )}
      {critical && <span className="sr-only">On the critical path.</span>}
    </>
  );
}

function Bar(props: { segment: Segment; window: Span; thin: boolean; critical: boolean }): ReactNode {
  const { segment, window, thin, critical } = props;
  const { kind, status, label, startMs, endMs } = segment;
  if (endMs < window.startMs || startMs > window.endMs) return null;
  const [from, to] = [Math.max(0, share(startMs, window)), Math.min(1, share(endMs, window))];
  const place: CSSProperties = { left: `min(${from * 100}%, 100% - 3px)`, width: `max(3px, ${(to - from) * 100}%)` };
  const text = `${label}, ${formatDuration(endMs - startMs)}`;
  const fill = kind === 'wait' ? WAIT_FILL : status === 'succeeded' ? 'bg-current/40' : 'bg-current/80';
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
      <span
        className={
          kind === 'wait' && !thin && to - from > 0.2 ? 'relative ml-2 truncate bg-surface px-1 text-xs' : 'sr-only'
        }
      >
        {text}
      </span>
    </span>
  );
}

function Legend(): ReactNode {
  const { estimates } = useOutline();
  const entries = [
    { text: 'Working', look: 'w-4 rounded-[3px] bg-muted/50' },
    { text: 'Waiting', look: `relative w-4 rounded-[3px] text-waiting ${WAIT_FILL}` },
    { text: 'Critical path', look: 'w-4 rounded-[3px] border-[1.5px] border-text' },
    ...(estimates ? [{ text: 'Usual end', look: 'border-l-2 border-dotted border-muted' }] : []),
  ];
  return (
    <ul className="ml-auto flex gap-4 text-xs text-muted max-sm:hidden">
      {entries.map(({ text, look }) => (
        <li key={text} className="flex items-center gap-1.5 whitespace-nowrap">
          <span className={clsx('h-2.5', look)} />
          {text}
        </li>
      ))}
    </ul>
  );
}

function share(atMs: number, { startMs, endMs }: Span): number {
  return (atMs - startMs) / (endMs - startMs);
}

function percent(atMs: number, window: Span): string {
  return `${share(atMs, window) * 100}%`;
}
