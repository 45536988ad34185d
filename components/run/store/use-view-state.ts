import { useSearchParams } from 'next/navigation';
import { useMemo, useSyncExternalStore } from 'react';
import { Emitter } from '@/lib/base/emitter';
import { parseViewState, type ViewState, viewStateParams } from '@/lib/views/view-state';
import { setSearchParams } from '../../ui/navigation';

/** Next.js applies URL changes at a low priority, behind the run's own updates; a click must not wait for those. */
const edits = new Emitter<void>();
const subscribe = (listener: () => void): (() => void) => edits.subscribe(listener);

/** The URL is the state, so a copied link shows the same view. */
export function useViewState(): ViewState {
  const navigated = useSearchParams();
  const query = useSyncExternalStore(
    subscribe,
    () => location.search,
    () => navigated.toString(),
  );
  return useMemo(() => parseViewState(new URLSearchParams(query)), [query]);
}

export function updateViewState(changes: Partial<ViewState>): void {
  setSearchParams(viewStateParams({ ...parseViewState(new URLSearchParams(location.search)), ...changes }));
  edits.emit();
}
