import * as z from 'zod';
import { sleep } from '@/controller/base/clock';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { FacetValues, ValueMessage } from '@/lib/live/topics';
import { inNamespaces } from '@/lib/model/run-filter';
import { FACETS, type RunFilter } from '@/lib/model/run-query';
import { parseRequest } from '../request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from '../run-filter';
import type { Feed } from './feed';
import { watchListChanges } from './list-changes';
import { valueFeed } from './value-feed';

const MAX_FACET_VALUES = 100;
const FACET_SCHEMA = RUN_FILTER_SCHEMA.extend({
  facet: z.enum(FACETS),
  prefix: z.string().default(''),
  exceptPrefix: z.string().optional(),
  search: z.string().default(''),
});

function countFeed<Params extends RunFilter, Value>(
  schema: z.ZodType<Params>,
  count: (runs: AllRuns, params: Params) => Promise<Value>,
): Feed<ValueMessage<Value>> {
  return valueFeed(async ({ context, params }, { changed, closeWith }) => {
    const filter = await authorisedFilter(context, parseRequest(schema, params));
    const { allRuns, clock } = context;
    closeWith(
      watchListChanges(allRuns, ({ metadata }, moved) => {
        if (moved && inNamespaces(filter.namespaces, metadata.namespace)) changed();
      }),
    );
    return async () => {
      // Counting blocks the event loop in SQLite, so let the page of rows be sent first.
      await sleep(clock, 0);
      return count(allRuns, filter);
    };
  });
}

export const runCountsFeed = countFeed(RUN_FILTER_SCHEMA, (runs, filter) => runs.count(filter));

export const runFacetFeed = countFeed(FACET_SCHEMA, async (runs, params): Promise<FacetValues> => {
  const { facet, prefix, exceptPrefix, search, ...filter } = params;
  const found = [...(await runs.countBy(facet, filter))]
    .filter(([value]) => value.startsWith(prefix) && !(exceptPrefix && value.startsWith(exceptPrefix)))
    .map(([value, count]) => ({ value: value.slice(prefix.length), count }))
    .filter(({ value }) => value.toLowerCase().includes(search.toLowerCase()))
    .sort((a, b) => b.count - a.count || Number(a.value > b.value) - Number(a.value < b.value));
  return { values: found.slice(0, MAX_FACET_VALUES), more: Math.max(0, found.length - MAX_FACET_VALUES) };
});
