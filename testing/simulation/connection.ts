// The store as one process sees it: across a network that delays, rejects and loses, and through a cache that lags.

import type { Clock } from '@/controller/base/clock';
import type { ObjectStore, RunEvent, Store } from '@/controller/ports/store';
import { Emitter } from '@/lib/base/emitter';
import { type ErrorCode, HeadwayError } from '@/lib/model/errors';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { ProcessClock } from './clock';
import type { Faults } from './faults';
import { eventBetween, type MemoryStore } from './memory-store';

const REJECTIONS: readonly ErrorCode[] = ['Conflict', 'TooManyRequests', 'Unavailable', 'Forbidden'];

export interface Link {
  readonly clock: ProcessClock;
  readonly worldClock: Clock;
  readonly faults: Faults;
  /** Called on every write, for the faults that strike the process itself. */
  beforeWrite(): void;
  crash(): void;
}

export function latency({ clock, faults }: Link): Promise<void> {
  return clock.sleep(faults.random.between(1, 20));
}

async function read<T>(link: Link, request: () => Promise<T>): Promise<T> {
  await latency(link);
  if (link.faults.fires('failedRead')) throw new HeadwayError('Unavailable', 'the read timed out');
  const result = await request();
  await latency(link);
  return result;
}

async function write<T>(link: Link, request: () => Promise<T>): Promise<T> {
  const { faults } = link;
  link.beforeWrite();
  if (faults.fires('crashBeforeWrite')) link.crash();
  await latency(link);
  if (faults.fires('rejectedWrite')) throw new HeadwayError(faults.random.pick(REJECTIONS), 'the write was rejected');
  if (faults.fires('delayedWrite')) {
    // The request is still on its way when the caller gives up on it, and may arrive after the caller has died.
    link.worldClock.after(faults.random.between(1, 3000), () => void request().catch(() => {}));
    throw new HeadwayError('Unavailable', 'the write timed out');
  }
  const result = await request();
  if (faults.fires('crashAfterWrite')) link.crash();
  await latency(link);
  if (faults.fires('lostReply')) throw new HeadwayError('Unavailable', 'the connection was reset');
  return result;
}

/** Delivers in order, and late. While the watch is broken, only the latest change to each object is kept. */
function lateDelivery<T>(link: Link, deliver: (item: T) => void): (key: string, item: T) => void {
  const { clock, faults } = link;
  let pending: [string, T][] = [];
  let merging = false;
  const flush = (): void => {
    const items = merging ? [...new Map(pending)] : pending;
    pending = [];
    merging = false;
    for (const [, item] of items) deliver(item);
  };
  return (key, item) => {
    if (pending.push([key, item]) > 1) return;
    merging = faults.fires('brokenWatch');
    clock.after(faults.random.between(1, merging ? 5000 : faults.fires('staleCache') ? 1000 : 10), flush);
  };
}

function objectsOver(objects: ObjectStore, link: Link): ObjectStore {
  return {
    get: (kind, key) => read(link, () => objects.get(kind, key)),
    list: (kind, filter) => read(link, () => objects.list(kind, filter)),
    create: (kind, object) => write(link, () => objects.create(kind, object)),
    update: (kind, object) => write(link, () => objects.update(kind, object)),
    updateStatus: (kind, object) => write(link, () => objects.updateStatus(kind, object)),
    delete: (kind, key, options) => write(link, () => objects.delete(kind, key, options)),
    watch(kind, listener) {
      const send = lateDelivery(link, listener);
      return objects.watch(kind, (event) => send(event.object.metadata.uid, event));
    },
  };
}

export function connect(backingStore: MemoryStore, link: Link): Store {
  const cache = new Map(backingStore.current);
  const versions = new Map([...cache].map(([key, run]) => [key, Number(run.metadata.resourceVersion)]));
  const events = new Emitter<RunEvent>();
  const applyToCache = ([run, isGone]: readonly [Run, boolean]): void => {
    const key = keyText(run.metadata);
    const before = cache.get(key);
    if (Number(run.metadata.resourceVersion) <= (versions.get(key) ?? 0)) return;
    versions.set(key, Number(run.metadata.resourceVersion));
    if (isGone) cache.delete(key);
    else cache.set(key, run);
    const replaced = before && before.metadata.uid !== run.metadata.uid;
    if (replaced) events.emit({ type: 'deleted', run: before });
    events.emit(eventBetween(replaced ? undefined : before, run, isGone));
  };
  const send = lateDelivery(link, applyToCache);
  const unsubscribe = backingStore.onRunWritten((run, _, isGone) => send(keyText(run.metadata), [run, isGone]));
  const ownWrite = async (request: () => Promise<Run>): Promise<Run> => {
    const run = await write(link, request);
    applyToCache([run, false]);
    return run;
  };
  return {
    objects: objectsOver(backingStore.objects, link),
    runs: {
      ...backingStore.runs,
      get: async (key) => cache.get(keyText(key)),
      openKeys: async () =>
        [...cache.values()].filter(({ status }) => !hasEnded(status.phase)).map(({ metadata }) => metadata),
      create: (run) => ownWrite(() => backingStore.runs.create(run)),
      write: (patch) =>
        ownWrite(async () => {
          if (link.faults.fires('oversizedStatus')) throw new HeadwayError('TooLarge', 'request is too large');
          return backingStore.runs.write(patch);
        }),
      delete: (key, options) => write(link, () => backingStore.runs.delete(key, options)),
      watch: (listener) => events.subscribe(listener),
    },
    close: async () => unsubscribe(),
  };
}
