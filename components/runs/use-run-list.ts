import { useMemo, useState } from 'react';
import type { TopicFault } from '@/lib/live/protocol';
import type { LiveRunPage } from '@/lib/live/topics';
import { runMatcher } from '@/lib/model/run-filter';
import { sortRuns } from '@/lib/model/run-order';
import type { RunFilter } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';
import { useLiveValue } from '../live/use-topic';
import { useLastValue } from '../ui/use-last-value';
import type { RunsQuery } from './use-runs-query';

export const PAGE_SIZE = 50;

/** Why a row that is held in place is no longer part of the list. */
export type Departure = 'Deleted' | 'No longer matches';

export interface RunList {
  /** Unset until the first answer. While a new query loads, the answer to the one before. */
  readonly runs?: readonly RunSummary[];
  readonly next?: string;
  readonly loading: boolean;
  readonly fault?: TopicFault;
  /** The list has other rows now, or another order, than those that are held. */
  readonly isBehind: boolean;
  /** Runs that arrived while the list was held, and are not shown yet. */
  readonly newCount: number;
  readonly departureOf: (run: RunSummary) => Departure | undefined;
  readonly catchUp: () => void;
}

interface Shown {
  readonly scope: string;
  readonly runs: readonly RunSummary[];
  readonly next?: string;
}

function haveSameUids(a: readonly RunSummary[], b: readonly RunSummary[]): boolean {
  return a.length === b.length && a.every(({ uid }, index) => uid === b[index]?.uid);
}

/** While `held`, every row stays where it is, and goes on updating. */
export function useRunList({ filter, order, cursor, scope }: RunsQuery, held: boolean): RunList {
  const { value, fault } = useLiveValue('runs', { ...filter, order, cursor, limit: PAGE_SIZE });
  const page = useLastValue(value, scope);
  const latest = useMemo(
    () => page && { scope, runs: sortRuns(Object.values(page.runs), order), next: page.next },
    [page, order, scope],
  );
  const [shown, setShown] = useState<Shown>();
  const isHeld = held && shown?.scope === scope && shown.runs.length > 0;
  const isBehind = isHeld && latest !== undefined && !haveSameUids(shown.runs, latest.runs);
  if (latest && latest !== shown && !isBehind) setShown(latest);

  const { value: heldPage } = useLiveValue(
    'runs',
    isBehind ? { ...sameRuns(shown.runs), limit: PAGE_SIZE } : undefined,
  );
  const current = (run: RunSummary): RunSummary => page?.runs[run.uid] ?? heldPage?.runs[run.uid] ?? run;
  return {
    runs: isBehind ? shown.runs.map(current) : shown?.runs,
    next: shown?.next,
    loading: shown?.scope !== scope,
    fault,
    isBehind,
    newCount: isBehind ? latest.runs.filter(({ uid }) => !shown.runs.some((run) => run.uid === uid)).length : 0,
    departureOf: (run) => (heldPage && !page?.runs[run.uid] ? departure(run, heldPage, filter) : undefined),
    catchUp: () => latest && setShown(latest),
  };
}

function sameRuns(runs: readonly RunSummary[]): RunFilter {
  return { uids: runs.map(({ uid }) => uid), namespaces: [...new Set(runs.map(({ namespace }) => namespace))] };
}

function departure(run: RunSummary, heldPage: LiveRunPage, filter: RunFilter): Departure | undefined {
  if (!heldPage.runs[run.uid]) return 'Deleted';
  // A run never stops using a template.
  return runMatcher({ ...filter, templates: undefined })(run) ? undefined : 'No longer matches';
}
