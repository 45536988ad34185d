import { ChevronLeft, ChevronRight, Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { pausesOf, runningTime, withoutPauses } from '@/lib/views/pauses';
import { criticalPath, formatOffset, panned, runSpan, type Span, share, ticksOf, zoomed } from '@/lib/views/timeline';
import { useNow } from '../../live/use-now';
import { IconButton } from '../../ui/button';
import { useShortcuts } from '../../ui/use-shortcuts';
import { ItemDuration } from '../parts/item-parts';
import { Cell, ColumnHeader, RowList } from '../parts/row-list';
import { useOutline, useRunPage } from '../store/run-store';
import { Legend, Track } from './track';

const COLUMNS = 'grid-cols-2 @2xl:grid-cols-[minmax(0,18rem)_3.5rem_minmax(0,1fr)]';
const TIME_COLUMN = 'text-right @max-2xl:hidden';
const MAX_TICKS = 8;
const ZOOM_STEP = 2;

export function TimelineView(): ReactNode {
  const { outline, selected } = useOutline();
  const { retired } = useRunPage();
  const nowMs = useNow();
  const pauses = useMemo(() => pausesOf(outline.run, retired), [outline, retired]);
  const whole = withoutPauses(runSpan(outline.run, retired, nowMs), pauses);
  const [chosen, choose] = useState<Span>();
  const range = chosen ?? whole;
  const critical = useMemo(() => criticalPath(outline), [outline]);
  const ticks = ticksOf(range, whole.startMs, MAX_TICKS).map((offsetMs) => ({
    text: formatOffset(offsetMs),
    left: `${share(whole.startMs + offsetMs, range) * 100}%`,
  }));

  const zoom = (factor: number): void => {
    const anchor = selected?.node ? share(runningTime(selected.node.startedMs, pauses), range) : 0.5;
    const next = zoomed(range, whole, factor, Math.min(1, Math.max(0, anchor)));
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
        cells={(view, item) => (
          <>
            <Cell className={TIME_COLUMN}>
              <ItemDuration view={view} />
            </Cell>
            <Cell className="relative h-full overflow-hidden">
              {ticks.map(({ text, left }) => (
                <span key={text} className="absolute inset-y-0 border-l border-border/60" style={{ left }} />
              ))}
              <Track item={item} range={range} pauses={pauses} nowMs={nowMs} critical={critical.has(item.id)} />
            </Cell>
          </>
        )}
      />
      <div className="flex min-h-10 shrink-0 items-center gap-0.5 border-t bg-surface px-3">
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoom(1 / ZOOM_STEP)} />
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoom(ZOOM_STEP)} />
        <IconButton icon={Maximize} label="Show the whole run" onClick={() => choose(undefined)} />
        {chosen && <IconButton icon={ChevronLeft} label="Earlier" onClick={() => pan(-0.5)} />}
        {chosen && <IconButton icon={ChevronRight} label="Later" onClick={() => pan(0.5)} />}
        <Legend pauses={pauses} />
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
