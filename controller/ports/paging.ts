import { setImmediate } from 'node:timers/promises';
import type { RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';

const PAGE_SIZE = 500;

/** Every run that matches, newest first. Runs may be deleted on the way. */
export async function* everyRun<Filter extends RunFilter>(
  source: { list(query: NoInfer<Filter> & RunQuery): Promise<RunPage> },
  filter: Filter,
): AsyncGenerator<RunSummary> {
  let page = await source.list({ ...filter, limit: PAGE_SIZE });
  yield* page.runs;
  while (page.next) {
    // SQLite answers without leaving the event loop, and others must get their turn.
    await setImmediate();
    page = await source.list({ ...filter, limit: PAGE_SIZE, cursor: page.next });
    yield* page.runs;
  }
}
