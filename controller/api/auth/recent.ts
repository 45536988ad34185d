import { LRUCache } from 'lru-cache';
import type { Clock } from '@/controller/base/clock';

/** How long a right outlives its removal, at most. */
const LIFE_MS = 10_000;
const MAX_ENTRIES = 10_000;

export interface RecentAnswers<T> {
  get(key: string, ask: () => Promise<T>): Promise<T>;
  forget(key: string): void;
}

/** One page makes dozens of requests, and without this cache each would cost a review or a query. */
export function recentAnswers<T>(clock: Clock, { staleOnFailure = false } = {}): RecentAnswers<T> {
  const cache = new LRUCache<string, { answer: T }, () => Promise<T>>({
    max: MAX_ENTRIES,
    ttl: LIFE_MS,
    ttlResolution: 0,
    perf: clock,
    allowStaleOnFetchRejection: staleOnFailure,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: ask }) => ({ answer: await ask() }),
  });
  return {
    get: async (key, ask) => (await cache.forceFetch(key, { context: ask })).answer,
    forget: (key) => void cache.delete(key),
  };
}
