import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { runApiPath } from '@/lib/format/paths';
import type { RetryPreview, RetryRequest } from '@/lib/model/retry';
import { api } from '../../ui/api';
import { useDebounced } from '../../ui/use-debounced';
import { useRunPage } from '../store/run-store';

const DEBOUNCE_MS = 300;
export const PREVIEW_KEY = 'retry-preview';

interface PreviewState {
  /** It may be of an earlier request. */
  readonly preview?: RetryPreview;
  readonly error: Error | null;
  readonly isCurrent: boolean;
}

/** Without a request, nothing is asked. */
export function useRetryPreview(request: RetryRequest | undefined): PreviewState {
  const { key } = useRunPage();
  const wanted = JSON.stringify(request);
  const debounced = useDebounced(wanted, DEBOUNCE_MS);
  const { data, error, isPlaceholderData, isFetching } = useQuery({
    queryKey: [PREVIEW_KEY, key.uid, debounced],
    queryFn: ({ signal }) =>
      api<RetryPreview>(runApiPath(key, 'retry-preview'), { body: JSON.parse(debounced), signal }),
    enabled: debounced !== undefined,
    placeholderData: keepPreviousData,
    // The plan must not change unseen, between the reading and the click.
    staleTime: Infinity,
    gcTime: 0,
  });
  return {
    preview: data,
    error,
    isCurrent: data !== undefined && !isPlaceholderData && !isFetching && debounced === wanted,
  };
}
