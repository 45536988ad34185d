import { useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { parseViewState, type ViewState, viewStateParams } from '@/lib/views/view-state';
import { setSearchParams } from '../ui/navigation';

/** The address is the state, so a copied link shows the same view. */
export function useViewState(): ViewState {
  const query = useSearchParams().toString();
  return useMemo(() => parseViewState(new URLSearchParams(query)), [query]);
}

/** It reads the address anew: a second change may come before the first is drawn. */
export function updateViewState(changes: Partial<ViewState>): void {
  setSearchParams(viewStateParams({ ...parseViewState(new URLSearchParams(location.search)), ...changes }));
}
