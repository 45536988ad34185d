import { startTransition, useEffect, useState } from 'react';
import type { StoreApi } from 'zustand';

/**
 * The store's state, throttled to one render every `gapMsOf(state)`, so that a busy run on a slow machine leaves time
 * for user input.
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
