import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { DraftReview } from '@/lib/api/draft';
import type { Blueprint } from '@/lib/catalog/entries';
import { api } from '../ui/api';
import { useDebounced } from '../ui/use-debounced';

const DEBOUNCE_MS = 250;

export interface DraftCheck {
  /** It may be of a text that has been edited since. */
  readonly draft?: DraftReview;
  /** The last that could be drawn, so that the picture stays while a line is half typed. */
  readonly blueprint?: Blueprint;
  readonly error: Error | null;
  /** `draft` is of the text as it stands. */
  readonly isCurrent?: boolean;
  /** Why the text cannot be sent as it stands. */
  readonly blockedReason?: string;
}

/** The server checks, since only it knows the stored templates and its own restrictions. */
export function reviewDraft(text: string, namespace: string, signal?: AbortSignal): Promise<DraftReview> {
  return api('/api/headway/draft', { body: { text, namespace }, signal });
}

export function useDraftCheck(text: string, namespace: string): DraftCheck {
  const debounced = useDebounced(text, DEBOUNCE_MS);
  const debouncedNamespace = useDebounced(namespace, DEBOUNCE_MS);
  const isBlank = text.trim() === '';
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['draft', debouncedNamespace, debounced],
    queryFn: ({ signal }) => reviewDraft(debounced, debouncedNamespace, signal),
    enabled: debounced.trim() !== '',
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [drawn, setDrawn] = useState<Blueprint>();
  const hasErrors = data?.faults.some(({ severity }) => severity === 'error');
  const blueprint = isBlank ? undefined : (data?.blueprint ?? (hasErrors || !data ? drawn : undefined));
  if (blueprint !== drawn) setDrawn(blueprint);
  if (isBlank) return { error: null, blockedReason: 'There is no manifest yet' };
  const isCurrent = debounced === text && debouncedNamespace === namespace && !isPlaceholderData;
  return {
    draft: data,
    blueprint,
    error,
    isCurrent,
    blockedReason: isCurrent && hasErrors ? 'Fix the errors first' : undefined,
  };
}
