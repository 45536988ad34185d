import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { plural } from '@/lib/format/quantities';
import type { Line, LogAddress } from '@/lib/views/logs';
import { ErrorState } from '../ui/states';
import { fetchMatches, type LogSearch } from './log-api';
import { LogFooter, LogPlaceholder } from './log-footer';
import { type LineFormat, LogLines } from './log-lines';

/** The search goes on by itself until it has this many more than the reader has scrolled to. */
const MATCHES_AHEAD = 500;

interface LogMatchesProps {
  address: LogAddress;
  search: LogSearch;
  format: LineFormat;
  onOpen: (line: Line) => void;
  stepOf?: (line: Line) => ReactNode;
}

/** The lines of the whole log that match, found on the server. */
export function LogMatches({ address, search, format, onOpen, stepOf }: LogMatchesProps): ReactNode {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ['log-matches', address, search],
    queryFn: ({ pageParam, signal }) => fetchMatches(address, { ...search, next: pageParam || undefined }, signal),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
    gcTime: 0,
  });
  const lines = useMemo(() => data?.pages.flatMap(({ matches }) => matches) ?? [], [data]);
  const [seen, setSeen] = useState(0);
  const wantsMore = hasNextPage && !error && lines.length < seen + MATCHES_AHEAD;
  useEffect(() => {
    if (wantsMore && !isFetching) void fetchNextPage();
  }, [wantsMore, isFetching, fetchNextPage]);

  if (error) return <ErrorState title="Could not search the log" error={error} className="m-3" />;
  const isSearching = isFetching || wantsMore;
  if (lines.length === 0) return <LogPlaceholder>{isSearching ? 'Searching…' : 'No line matches.'}</LogPlaceholder>;
  const more = isSearching ? ', searching…' : hasNextPage ? ' so far; scroll for more' : '';
  return (
    <>
      <LogLines
        {...format}
        lines={lines}
        stepOf={stepOf}
        onPick={onOpen}
        pickLabel="Show this line in the log"
        onEdge={(edge) => edge === 'end' && setSeen(lines.length)}
      />
      <LogFooter text={plural(lines.length, 'matching line') + more} />
    </>
  );
}
