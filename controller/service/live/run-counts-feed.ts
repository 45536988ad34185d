import type { PhaseCounts } from '@/lib/model/run-query';
import { parseRequest } from '../request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from '../run-filter';
import { watchRunMoves } from './run-moves';
import { valueFeed } from './value-feed';

export const runCountsFeed = valueFeed<PhaseCounts>(async ({ context, caller, params }, { changed, closeWith }) => {
  const filter = await authorisedFilter(context, caller, parseRequest(RUN_FILTER_SCHEMA, params));
  const { catalog, clock } = context;
  closeWith(
    watchRunMoves(catalog, ({ metadata }, moved) => {
      if (moved && (filter.namespaces?.includes(metadata.namespace) ?? true)) changed();
    }),
  );
  return async () => {
    // SQLite holds the thread while it counts, so the rows that were asked for with the counts leave first.
    await new Promise<void>((resolve) => clock.after(0, resolve));
    return catalog.count(filter);
  };
});
