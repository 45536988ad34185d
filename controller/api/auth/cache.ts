import { LRUCache } from 'lru-cache';
import type { Clock } from '@/controller/base/clock';

/** The longest that a revoked right stays cached. */
const TTL_MS = 10_000;
const MAX_ENTRIES = 10_000;

export interface AuthCache<T> {
  get(key: string, load: () => Promise<T>): Promise<T>;
  invalidate(key: string): void;
}

/** One page makes dozens of requests, and without this cache each would cost a review or a query. */
export function createAuthCache<T>(clock: Clock, { staleOnFailure = false } = {}): AuthCache<T> {
  const cache = new LRUCache<string, { value: T }, () => Promise<T>>({
    max: MAX_ENTRIES,
    ttl: TTL_MS,
    ttlResolution: 0,
    perf: clock,
    allowStaleOnFetchRejection: staleOnFailure,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: load }) => ({ value: await load() }),
  });
  return {
    get: async (key, load) => (await cache.forceFetch(key, { context: load })).value,
    invalidate: (key) => void cache.delete(key),
  };
}
