import { useSearchParams } from 'next/navigation';
import { useEffect, useMemo, useState } from 'react';
import { type ParsedQuery, parseQuery } from '@/lib/query/parse';
import { serverNow } from '../live/client';
import { useClock } from '../live/use-now';
import { setSearchParams } from '../ui/navigation';

const DEBOUNCE_MS = 120;
const MINUTE_MS = 60_000;

export interface RunsQuery extends ParsedQuery {
  /** What the field shows. The filter follows it once the typing pauses. */
  readonly text: string;
  readonly debounced: string;
  readonly cursor?: string;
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
  const minuteMs = Number(useClock((nowMs) => String(nowMs - (nowMs % MINUTE_MS))));
  const parsed = useMemo(() => parseQuery(debounced, Math.max(minuteMs, serverNow())), [debounced, minuteMs]);
  return { ...parsed, text: typed ?? debounced, debounced, cursor: search.get('page') ?? undefined, setText: setTyped };
}
