'use client';
import dynamic from 'next/dynamic';
import { type ReactNode, useEffect, useMemo } from 'react';
import { midnightsUpTo, TREND_RUNS } from '@/lib/catalog/trends';
import { plural } from '@/lib/format/quantities';
import { parseQuery } from '@/lib/query/parse';
import { serverNow } from '../live/client';
import { useClock } from '../live/use-now';
import { useLiveValue } from '../live/use-topic';
import { Section } from '../ui/section';
import { ErrorState, Skeleton } from '../ui/states';
import { useLastValue } from '../ui/use-last-value';
import { StepGrid } from './step-grid';

const DAYS = 30;
/** An age such as `since:1h` moves on this often. Each move asks the server afresh. */
const TICK_MS = 60_000;

function ChartSkeleton(): ReactNode {
  return <Skeleton className="m-4 h-54" />;
}

// The chart library is large, and only these need it.
const DurationChart = dynamic(async () => (await import('./duration-chart')).DurationChart, {
  ssr: false,
  loading: ChartSkeleton,
});
const OutcomesChart = dynamic(async () => (await import('./outcomes-chart')).OutcomesChart, {
  ssr: false,
  loading: ChartSkeleton,
});

/** For the runs that a query of the search bar finds. `isMixed`: they may be of many workflows. */
export function Trends({ query, isMixed = false }: { query: string; isMixed?: boolean }): ReactNode {
  const tick = useClock((nowMs) => Math.floor(nowMs / TICK_MS));
  const nowMs = useMemo(() => Math.max(tick * TICK_MS, serverNow()), [tick]);
  const filter = useMemo(() => parseQuery(query, nowMs).filter, [query, nowMs]);
  const midnightsMs = useMemo(() => midnightsUpTo(nowMs, DAYS), [nowMs]);
  const { value: latest, fault } = useLiveValue('trends', { ...filter, midnightsMs });
  // A chart that stays is redrawn faster than one that is made anew. It is dimmed until it is up to date.
  const answer = useMemo(() => latest && { ...latest, query }, [latest, query]);
  const value = useLastValue(answer, String(midnightsMs[0]));
  const runs = useMemo(() => Object.values(value?.runs ?? {}), [value?.runs]);
  // They load while the server counts.
  useEffect(() => void Promise.allSettled([import('./duration-chart'), import('./outcomes-chart')]), []);
  const hasNoRuns = value && runs.length === 0;
  return (
    <>
      {fault && <ErrorState title="The trends could not be loaded" error={fault} />}
      {!fault && (isMixed || !hasNoRuns) && (
        <div
          aria-busy={!latest}
          className="grid gap-6 transition-opacity aria-busy:opacity-50 aria-busy:delay-200 lg:grid-cols-2"
        >
          <Section
            title="Duration"
            aside={runs.length > 0 && `${runs.length === TREND_RUNS ? 'The last ' : ''}${plural(runs.length, 'run')}`}
          >
            {hasNoRuns && <p className="m-auto p-8 text-muted">No such run has ended yet.</p>}
            {runs.length > 0 && <DurationChart runs={runs} />}
            {!value && <ChartSkeleton />}
          </Section>
          <Section title="Outcomes by day" aside={`The last ${DAYS} days`}>
            {value ? (
              <OutcomesChart days={value.days} midnightsMs={midnightsMs} query={value.query} />
            ) : (
              <ChartSkeleton />
            )}
          </Section>
        </div>
      )}
      <StepGrid filter={filter} query={query} isMixed={isMixed} />
    </>
  );
}
