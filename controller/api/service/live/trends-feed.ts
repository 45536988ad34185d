import { setImmediate as nextTurn } from 'node:timers/promises';
import * as z from 'zod';
import { MAX_TREND_DAYS, TREND_RUNS, type Trends } from '@/lib/catalog/trends';
import { hasEnded, RUN_PHASES } from '@/lib/model/phases';
import { inNamespaces } from '@/lib/model/run-filter';
import { runDurationMs } from '@/lib/model/run-order';
import type { PhaseCounts, RunFilter } from '@/lib/model/run-query';
import { parseRequest } from '../request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from '../run-filter';
import { watchListChanges } from './list-changes';
import { outcomeOf } from './recent-runs';
import { valueFeed } from './value-feed';

const REQUEST = RUN_FILTER_SCHEMA.extend({
  midnightsMs: z
    .array(z.number())
    .min(2)
    .max(MAX_TREND_DAYS + 1),
});

/** A day is counted again only when one of its runs has moved. */
export const trendsFeed = valueFeed<Trends>(async ({ context, params }, { changed, closeWith }) => {
  const { midnightsMs, ...filter } = await authorisedFilter(context, parseRequest(REQUEST, params));
  const { allRuns, clock } = context;
  const counted: (Promise<PhaseCounts> | undefined)[] = [];
  closeWith(
    watchListChanges(allRuns, ({ metadata }, moved) => {
      if (!moved || !inNamespaces(filter.namespaces, metadata.namespace)) return;
      const day = midnightsMs.findLastIndex((ms) => ms <= Date.parse(metadata.creationTimestamp));
      if (day >= 0) counted[day] = undefined;
      changed();
    }),
  );
  const between = (first: number, last: number): RunFilter => ({
    ...filter,
    createdAfterMs: Math.max(midnightsMs.at(first) ?? 0, filter.createdAfterMs ?? 0),
    createdBeforeMs: Math.min(midnightsMs.at(last) ?? 0, filter.createdBeforeMs ?? Number.POSITIVE_INFINITY),
  });
  return async () => {
    const phases = (filter.phases ?? RUN_PHASES).filter(hasEnded);
    const page = await allRuns.list({ ...filter, phases, limit: TREND_RUNS });
    const days: PhaseCounts[] = [];
    for (let day = 0; day < midnightsMs.length - 1; day += 1)
      days.push(await (counted[day] ??= nextTurn().then(() => allRuns.count(between(day, day + 1)))));
    const runs = page.runs.map((run) => [run.uid, { ...outcomeOf(run), durationMs: runDurationMs(run, clock.now()) }]);
    return { runs: Object.fromEntries(runs), days };
  };
});
