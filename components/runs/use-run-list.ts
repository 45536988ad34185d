import { useMemo, useState } from 'react';
import type { TopicFault } from '@/lib/live/protocol';
import type { LiveRunPage } from '@/lib/live/topics';
import { compareNewestFirst, listPosition } from '@/lib/model/run-filter';
import type { RunFilter } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { useLiveValue } from '../live/use-topic';

export const PAGE_SIZE = 50;

export interface RunList {
  /** Unset until the first answer. While a new query loads, the answer to the one before. */
  readonly runs?: readonly RunSummary[];
  readonly next?: string;
  readonly loading: boolean;
  readonly fault?: TopicFault;
  /** Runs that arrived while the list was held, and are not shown yet. */
  readonly newCount: number;
  readonly showNewRuns: () => void;
}

function rowsOf(page: LiveRunPage | undefined): RunSummary[] | undefined {
  return page && Object.values(page.runs).sort(compareNewestFirst);
}

/** While `held`, the rows stay where they are and go on updating: the list follows the page that starts at its top row. */
export function useRunList(filter: RunFilter, cursor: string | undefined, held: boolean): RunList {
  const query = { ...filter, limit: PAGE_SIZE, cursor };
  const key = JSON.stringify(query);
  const newest = useLiveValue('runs', query);
  const [shown, setShown] = useState<{ key: string; page: LiveRunPage }>();

  const top = held && shown?.key === key ? rowsOf(shown.page)?.[0] : undefined;
  const newCount = top
    ? Object.values(newest.value?.runs ?? {}).filter((run) => compareNewestFirst(run, top) < 0).length
    : 0;
  // A cursor leaves its own run out, so this one stands just above the top row.
  const pinned = useLiveValue('runs', top && newCount > 0 ? { ...query, cursor: `${listPosition(top)}~` } : undefined);
  const page = newCount > 0 ? pinned.value : newest.value;
  if (page && page !== shown?.page) setShown({ key, page });

  return {
    runs: useMemo(() => rowsOf(shown?.page), [shown]),
    next: shown?.page.next,
    loading: !newest.value,
    fault: newest.fault,
    newCount,
    showNewRuns: () => newest.value && setShown({ key, page: newest.value }),
  };
}
