import { sleep } from '@/controller/base/clock';
import { inNamespaces } from '@/lib/model/run-filter';
import type { PhaseCounts } from '@/lib/model/run-query';
import { parseRequest } from '../request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from '../run-filter';
import { watchListChanges } from './list-changes';
import { valueFeed } from './value-feed';

export const runCountsFeed = valueFeed<PhaseCounts>(async ({ context, caller, params }, { changed, closeWith }) => {
  const filter = await authorisedFilter(context, caller, parseRequest(RUN_FILTER_SCHEMA, params));
  const { allRuns, clock } = context;
  closeWith(
    watchListChanges(allRuns, ({ metadata }, moved) => {
      if (moved && inNamespaces(filter.namespaces, metadata.namespace)) changed();
    }),
  );
  return async () => {
    // Counting blocks the event loop in SQLite, so let the page of rows be sent first.
    await sleep(clock, 0);
    return allRuns.count(filter);
  };
});
