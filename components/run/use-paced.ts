import { startTransition, useEffect, useState } from 'react';
import type { Store } from '../live/store';

/** The store's state, but after each change not again for `gapMsOf` it, so that a busy run leaves the page responsive. */
export function usePaced<State>(store: Store<State>, gapMsOf: (state: State) => number): State {
  const [state, setState] = useState(store.get);
  useEffect(() => {
    let shown: State | undefined;
    let rest: ReturnType<typeof setTimeout> | undefined;
    const show = (): void => {
      rest = undefined;
      if (shown === store.get()) return;
      const latest = store.get();
      shown = latest;
      startTransition(() => setState(latest));
      rest = setTimeout(show, gapMsOf(latest));
    };
    show();
    const unsubscribe = store.subscribe(() => rest === undefined && show());
    return () => {
      unsubscribe();
      clearTimeout(rest);
    };
  }, [store, gapMsOf]);
  return state;
}
