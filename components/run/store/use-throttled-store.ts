import { startTransition, useEffect, useState } from 'react';
import type { StoreApi } from 'zustand';

/**
 * The store's state, but after each has been drawn, no other for `gapMsOf` it. However busy the run and however slow
 * the machine, drawing then leaves time for the reader's own input.
 */
export function useThrottledStore<State>(store: StoreApi<State>, gapMsOf: (state: State) => number): State {
  const [state, setState] = useState(store.getState);
  useEffect(() => {
    let unsubscribe: (() => void) | undefined;
    const showNext = (): void => {
      const latest = store.getState();
      if (latest === state) return;
      unsubscribe?.();
      startTransition(() => setState(latest));
    };
    const timer = setTimeout(() => {
      unsubscribe = store.subscribe(showNext);
      showNext();
    }, gapMsOf(state));
    return () => {
      clearTimeout(timer);
      unsubscribe?.();
    };
  }, [store, state, gapMsOf]);
  return state;
}
