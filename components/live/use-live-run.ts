import { useEffect, useMemo } from 'react';
import type { TopicFault } from '@/lib/live/protocol';
import { foldRun, type LiveRun, LOADING_RUN } from '@/lib/live/run-changes';
import type { NodeId, RunNode } from '@/lib/model/node';
import { createStore, type Store, useStore } from './store';
import { useTopic } from './use-topic';

export type LiveRunStore = Store<LiveRun & { readonly fault?: TopicFault }>;

/** The caller is not drawn again when the run changes: read parts of the store with `useStore` and `useNode`. */
export function useLiveRun(namespace: string, name: string): LiveRunStore {
  const { key, store } = useMemo(
    () => ({ key: { namespace, name }, store: createStore(LOADING_RUN) as LiveRunStore }),
    [namespace, name],
  );
  const fault = useTopic('run', key, (message) => store.set(foldRun(store.get(), message)));
  useEffect(() => store.set({ ...store.get(), fault }), [store, fault]);
  return store;
}

export function useNode(store: LiveRunStore, id: NodeId | undefined): RunNode | undefined {
  return useStore(store, (run) => run.nodes.get(id));
}
