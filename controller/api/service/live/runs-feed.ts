import * as z from 'zod';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { Insight } from '@/controller/ports/insight';
import { withStuck } from '@/lib/attention/concern';
import type { LiveRunPage } from '@/lib/live/topics';
import { ignoreCodes } from '@/lib/model/errors';
import type { Run } from '@/lib/model/run';
import { inNamespaces } from '@/lib/model/run-filter';
import { type RunQuery, SORT_KEYS } from '@/lib/model/run-query';
import { type RunSummary, summarize } from '@/lib/model/summary';
import { parseRequest } from '../request';
import { authorisedFilter, RUN_FILTER_SCHEMA } from '../run-filter';
import { watchListChanges } from './list-changes';
import { valueFeed } from './value-feed';

const MAX_PAGE_SIZE = 200;
const QUERY_SCHEMA = RUN_FILTER_SCHEMA.extend({
  limit: z.int().min(1).max(MAX_PAGE_SIZE),
  cursor: z.string().optional(),
  order: z.object({ by: z.enum(SORT_KEYS), descending: z.boolean() }).optional(),
});

/** The store is asked again only when a run may have entered or left the list; other changes update their row. */
export const runsFeed = valueFeed<LiveRunPage>(async ({ context, params }, { changed, closeWith }) => {
  const query = await authorisedFilter(context, parseRequest(QUERY_SCHEMA, params));
  const { allRuns, insight } = context;
  /** Unset while it has to be asked for again. */
  let page: LiveRunPage | undefined;
  let moves = 0;
  const touched = new Map<string, Run>();

  closeWith(context.attention.watch(changed));
  closeWith(insight.watch((event) => event.type === 'write' && changed()));
  closeWith(
    watchListChanges(allRuns, (run, moved) => {
      const { uid, namespace } = run.metadata;
      if (!inNamespaces(query.namespaces, namespace)) return;
      if (moved || !page) {
        page = undefined;
        moves++;
        touched.clear();
      } else if (page.runs[uid]) touched.set(uid, run);
      else return;
      changed();
    }),
  );

  return async () => {
    const movesBefore = moves;
    const base = page ?? (await loadPage(allRuns, query));
    const current = { ...base, runs: { ...base.runs, ...byUid([...touched.values()].map(summarize)) } };
    touched.clear();
    if (moves === movesBefore) page = current;
    const episodes = (await context.attention.episodes().catch(ignoreCodes('Unavailable'))) ?? [];
    const stuck = episodes.filter(({ kind }) => kind === 'stuck');
    const rows = Object.values(current.runs).map((run) => withStuck(withWriteWait(run, insight), stuck));
    return { ...current, runs: byUid(rows) };
  };
});

async function loadPage(runs: AllRuns, query: RunQuery): Promise<LiveRunPage> {
  const found = await runs.list(query);
  return { runs: byUid(found.runs), next: found.next };
}

function byUid(runs: readonly RunSummary[]): LiveRunPage['runs'] {
  return Object.fromEntries(runs.map((run) => [run.uid, run]));
}

function withWriteWait(run: RunSummary, insight: Insight): RunSummary {
  const wait = insight.writeWait(run);
  return wait ? { ...run, waiting: { wait } } : run;
}
