import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { Bar, BarChart, type BarShapeProps, CartesianGrid, XAxis, YAxis } from 'recharts';
import { runsPath } from '@/lib/format/paths';
import { formatCount } from '@/lib/format/quantities';
import type { RunPhase } from '@/lib/model/phases';
import type { PhaseCounts } from '@/lib/model/run-query';
import { withTerm } from '@/lib/query/terms';
import { AXIS, CHART_MARGIN, dayLabel, Legend, MarkLink, Marks } from './chart-parts';

interface Series {
  readonly label: string;
  readonly phases: readonly RunPhase[];
  readonly className: string;
}

/** Failures stand on the axis, where they are easiest to compare, and are the darkest. */
const SERIES: readonly Series[] = [
  { label: 'Failed or stopped', phases: ['Failed', 'Error'], className: 'fill-failed' },
  { label: 'Succeeded', phases: ['Succeeded'], className: 'fill-succeeded/45' },
  { label: 'Under way', phases: ['Pending', 'Running'], className: 'fill-running/30' },
];

interface Day {
  readonly counts: PhaseCounts;
  readonly startMs: number;
  readonly endMs: number;
}

interface OutcomesChartProps {
  days: readonly PhaseCounts[];
  midnightsMs: readonly number[];
  /** Finds the same runs in the list. */
  query: string;
}

function countOf({ counts }: Day, { phases }: Series): number {
  return phases.reduce((sum, phase) => sum + counts[phase], 0);
}

function barOf(series: Series, query: string, { x, y, width, height, payload }: BarShapeProps): ReactNode {
  const day: Day = payload;
  if (!height) return null;
  const words = `${dayLabel(day.startMs)}: ${formatCount(countOf(day, series))} ${series.label.toLowerCase()}`;
  const onDay = withTerm(
    withTerm(query, 'after', new Date(day.startMs).toISOString()),
    'before',
    new Date(day.endMs).toISOString(),
  );
  return (
    <MarkLink path={runsPath(withTerm(onDay, 'phase', series.phases.join().toLowerCase()))} label={words}>
      <rect {...{ x, y, width, height }} className={clsx(series.className, 'group-hover:opacity-70')} />
    </MarkLink>
  );
}

export const OutcomesChart = memo(function OutcomesChart({ days, midnightsMs, query }: OutcomesChartProps): ReactNode {
  const data = days.map(
    (counts, index): Day => ({ counts, startMs: midnightsMs[index] ?? 0, endMs: midnightsMs[index + 1] ?? 0 }),
  );
  return (
    <Marks>
      <BarChart responsive width="100%" height={220} data={data} margin={CHART_MARGIN} accessibilityLayer={false}>
        <CartesianGrid vertical={false} stroke="var(--color-border)" />
        <XAxis {...AXIS} dataKey="startMs" interval={Math.ceil(data.length / 5)} tickFormatter={dayLabel} />
        <YAxis {...AXIS} width={56} allowDecimals={false} tickFormatter={formatCount} />
        {SERIES.map((series) => (
          <Bar
            key={series.label}
            stackId="day"
            dataKey={(day: Day) => countOf(day, series)}
            shape={(props: BarShapeProps) => <g>{barOf(series, query, props)}</g>}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
      <Legend
        items={SERIES.map(({ label, className }) => [
          label,
          <rect key={label} x="-5" y="-5" width="10" height="10" className={className} />,
        ])}
      />
    </Marks>
  );
});
