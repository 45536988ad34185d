import { useSearchParams } from 'next/navigation';
import { useEffect, useMemo, useState } from 'react';
import { type ParsedQuery, parseQuery } from '@/lib/query/parse';
import { serverNow } from '../live/client';
import { useClock } from '../live/use-now';
import { setSearchParams } from '../ui/navigation';

const DEBOUNCE_MS = 120;
const TICK_MS = 10_000;

export interface RunsQuery extends ParsedQuery {
  /** What the field shows. The filter follows it once the typing pauses. */
  readonly text: string;
  readonly debounced: string;
  readonly cursor?: string;
  /** Stays the same for as long as the person asks for the same rows. */
  readonly scope: string;
  /** The time from which its ages count. */
  readonly nowMs: number;
  readonly setText: (text: string) => void;
}

/** The list's query and page, which live in the URL. */
export function useRunsQuery(): RunsQuery {
  const search = useSearchParams();
  const debounced = search.get('q') ?? '';
  const [typed, setTyped] = useState<string>();
  if (typed === debounced) setTyped(undefined);
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => setSearchParams({ q: typed, page: undefined }), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  // An age such as `since:1h` moves on with the clock.
  const tick = useClock((nowMs) => Math.floor(nowMs / TICK_MS));
  const parsed = useMemo(() => {
    const nowMs = Math.max(tick * TICK_MS, serverNow());
    return { ...parseQuery(debounced, nowMs), nowMs };
  }, [debounced, tick]);
  const cursor = search.get('page') ?? undefined;
  return {
    ...parsed,
    text: typed ?? debounced,
    debounced,
    cursor,
    scope: `${debounced}\n${cursor}`,
    setText: setTyped,
  };
}
