import { useEffect, useMemo } from 'react';
import type { TopicFault } from '@/lib/live/protocol';
import { foldRun, type LiveRun, LOADING_RUN } from '@/lib/live/run-changes';
import { createStore, type Store } from './store';
import { useTopic } from './use-topic';

export type LiveRunStore = Store<LiveRun & { readonly fault?: TopicFault }>;

/** The caller is not drawn again when the run changes: read parts of the store with `useStore`. */
export function useLiveRun(namespace: string, name: string): LiveRunStore {
  const { key, store } = useMemo(
    () => ({ key: { namespace, name }, store: createStore(LOADING_RUN) as LiveRunStore }),
    [namespace, name],
  );
  const fault = useTopic('run', key, (message) => store.set(foldRun(store.get(), message)));
  useEffect(() => store.set({ ...store.get(), fault }), [store, fault]);
  return store;
}
