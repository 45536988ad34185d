import type { Store } from '@/controller/ports/store';

/** The store, calling `onFailure` for each write that fails. */
export function countingFailures(store: Store, onFailure: (error: unknown) => void): Store {
  const { objects, runs } = store;
  const counted = <T>(write: Promise<T>): Promise<T> => {
    write.catch(onFailure);
    return write;
  };
  return {
    objects: {
      get: (kind, key) => objects.get(kind, key),
      list: (kind, filter) => objects.list(kind, filter),
      watch: (kind, listener) => objects.watch(kind, listener),
      create: (kind, object) => counted(objects.create(kind, object)),
      update: (kind, object) => counted(objects.update(kind, object)),
      updateStatus: (kind, object) => counted(objects.updateStatus(kind, object)),
      delete: (kind, key, options) => counted(objects.delete(kind, key, options)),
    },
    runs: {
      get: (key) => runs.get(key),
      waitForThrottle: runs.waitForThrottle?.bind(runs),
      list: (query) => runs.list(query),
      count: (filter) => runs.count(filter),
      countBy: (facet, filter) => runs.countBy(facet, filter),
      openKeys: () => runs.openKeys(),
      retiredNodes: (key) => runs.retiredNodes(key),
      watch: (listener) => runs.watch(listener),
      create: (run) => counted(runs.create(run)),
      write: (patch) => counted(runs.write(patch)),
      delete: (key, options) => counted(runs.delete(key, options)),
    },
    close: () => store.close(),
  };
}
