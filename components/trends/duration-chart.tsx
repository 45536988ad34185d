import { memo, type ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, type DotItemDotProps, Line, XAxis, YAxis } from 'recharts';
import { type BandedRun, type TimedRun, withUsualBand } from '@/lib/catalog/trends';
import { runPath } from '@/lib/format/paths';
import { formatDuration } from '@/lib/format/quantities';
import { formatAbsolute, formatClock } from '@/lib/format/time';
import { DAY_MS } from '@/lib/model/time';
import { AXIS, CHART_MARGIN, dayLabel, Legend, MarkLink, Marks } from './chart-parts';

const TWO_DAYS_MS = 2 * DAY_MS;
const TICK_STEPS_MS = [
  0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400,
].map((seconds) => seconds * 1000);

/** Shape and colour go together, so that the chart reads in greyscale. */
const MARKS = {
  Succeeded: <circle r="3" className="fill-succeeded" />,
  'After a retry': <circle r="3.25" strokeWidth="1.75" className="fill-surface stroke-waiting" />,
  Failed: <path d="m-3.5-3.5 7 7m0-7-7 7" strokeWidth="2" className="stroke-failed" />,
  Stopped: <rect x="-3" y="-3" width="6" height="6" className="fill-surface stroke-muted" />,
};

function markOf({ status, retried }: TimedRun): ReactNode {
  if (status === 'succeeded') return MARKS[retried ? 'After a retry' : 'Succeeded'];
  return MARKS[status === 'stopped' ? 'Stopped' : 'Failed'];
}

/** Round durations, which round numbers of milliseconds are not. */
function ticksUpTo(longestMs: number): number[] {
  const stepMs =
    TICK_STEPS_MS.find((each) => each * 4 >= longestMs) ?? Math.ceil(longestMs / 4 / TWO_DAYS_MS) * TWO_DAYS_MS;
  return Array.from({ length: Math.max(1, Math.ceil(longestMs / stepMs)) + 1 }, (_, index) => index * stepMs);
}

function Mark({ cx, cy, payload }: DotItemDotProps): ReactNode {
  const run: BandedRun = payload;
  const words = `${run.name}: ${run.label}${run.retried ? ' after a retry' : ''}, in ${formatDuration(run.durationMs)}`;
  return (
    <g key={run.uid} transform={`translate(${cx} ${cy})`}>
      <MarkLink path={runPath(run)} label={words} detail={formatAbsolute(run.createdMs)}>
        <circle r="7" className="fill-transparent group-hover:fill-border" />
        {markOf(run)}
      </MarkLink>
    </g>
  );
}

/** Runs stand side by side in the order of their creation, so that a burst hides none of them. */
export const DurationChart = memo(function DurationChart({ runs }: { runs: readonly TimedRun[] }): ReactNode {
  const data = withUsualBand(runs).map((run, place) => ({ ...run, place }));
  const spanMs = (data.at(-1)?.createdMs ?? 0) - (data[0]?.createdMs ?? 0);
  const timeLabel = (place: number): string =>
    (spanMs > TWO_DAYS_MS ? dayLabel : formatClock)(data[place]?.createdMs ?? 0);
  const ticks = ticksUpTo(Math.max(...data.map(({ durationMs }) => durationMs)));
  return (
    <Marks>
      <ComposedChart responsive width="100%" height={220} data={data} margin={CHART_MARGIN} accessibilityLayer={false}>
        <CartesianGrid vertical={false} stroke="var(--color-border)" />
        <XAxis
          {...AXIS}
          dataKey="place"
          type="number"
          allowDecimals={false}
          domain={[0, data.length - 1]}
          padding={{ left: 12, right: 12 }}
          tickFormatter={timeLabel}
        />
        <YAxis
          {...AXIS}
          width={56}
          ticks={ticks}
          domain={[0, ticks.at(-1) ?? 0]}
          tickFormatter={(ms: number) => (ms ? formatDuration(ms) : '0')}
        />
        <Area
          dataKey="usualMs"
          stroke="none"
          fill="var(--color-accent)"
          fillOpacity={0.22}
          activeDot={false}
          isAnimationActive={false}
        />
        <Line dataKey="durationMs" stroke="none" dot={Mark} activeDot={false} isAnimationActive={false} />
      </ComposedChart>
      <Legend
        items={[
          ...Object.entries(MARKS),
          ['Usual', <rect key="band" x="-6" y="-4" width="12" height="8" className="fill-accent/20" />],
        ]}
      />
    </Marks>
  );
});
