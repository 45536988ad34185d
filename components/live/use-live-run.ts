import { useEffect, useMemo } from 'react';
import { createStore, type StoreApi } from 'zustand';
import type { TopicFault } from '@/lib/live/protocol';
import { foldRun, type LiveRun, LOADING_RUN } from '@/lib/live/run-changes';
import { useTopic } from './use-topic';

type LiveRunState = LiveRun & { readonly fault?: TopicFault };

/** The caller does not re-render when the run changes. */
export function useLiveRun(namespace: string, name: string, uid?: string): StoreApi<LiveRunState> {
  const { key, store } = useMemo(
    () => ({ key: { namespace, name, uid }, store: createStore<LiveRunState>(() => LOADING_RUN) }),
    [namespace, name, uid],
  );
  const fault = useTopic('run', key, (message) => store.setState((before) => foldRun(before, message), true));
  useEffect(() => store.setState({ fault }), [store, fault]);
  return store;
}
