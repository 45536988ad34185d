import type { ObjectEvent } from '@/controller/ports/store';
import { getOrInsert } from '@/lib/base/maps';
import { messageOf } from '@/lib/model/json';
import type { Kind } from '@/lib/model/kinds';
import { type KubeObject, keyText, type ObjectKey, type Stored } from '@/lib/model/objects';
import type { KubeClient, Listing } from './client';
import { ListWatch, type WatchOptions } from './list-watch';

export interface CacheOptions<T extends KubeObject> extends WatchOptions {
  /** Cuts an object down to what is worth keeping in memory. */
  readonly trim?: (object: Stored<T>) => Stored<T>;
  /** The value under which `byIndex` finds it. */
  readonly index?: (object: Stored<T>) => string | undefined;
}

/** An informer cache for one kind. It may lag behind any writer, including this process. */
export class WatchCache<T extends KubeObject> {
  private readonly objects = new Map<string, Stored<T>>();
  private readonly indexed = new Map<string, Set<Stored<T>>>();
  private readonly watch: ListWatch<T>;

  /**
   * The listener is also called for the initial list. An object that no longer matches the selectors counts as deleted.
   */
  constructor(
    client: KubeClient,
    kind: Kind<T>,
    private readonly options: CacheOptions<T>,
    private readonly listener: (event: ObjectEvent<T>) => void,
  ) {
    const sink = {
      listed: (listing: Listing<T>) => this.replaceAll(listing.items),
      put: (object: Stored<T>) => this.put(object),
      deleted: (object: Stored<T>) => this.remove(object),
    };
    this.watch = new ListWatch(client, kind, sink, options);
  }

  /** Resolves once synced. Rejects if the kind is unknown or listing it is forbidden. */
  start(): Promise<void> {
    return this.watch.start();
  }

  stop(): Promise<void> {
    return this.watch.stop();
  }

  get(key: ObjectKey): Stored<T> | undefined {
    return this.objects.get(keyText(key));
  }

  all(): Iterable<Stored<T>> {
    return this.objects.values();
  }

  byIndex(value: string): Stored<T>[] {
    return [...(this.indexed.get(value) ?? [])];
  }

  private replaceAll(items: readonly Stored<T>[]): void {
    const uids = new Set(items.map((item) => item.metadata.uid));
    for (const known of this.objects.values()) if (!uids.has(known.metadata.uid)) this.remove(known);
    for (const item of items) this.put(item);
  }

  private put(untrimmed: Stored<T>): void {
    if (this.get(untrimmed.metadata)?.metadata.resourceVersion === untrimmed.metadata.resourceVersion) return;
    const object = this.options.trim?.(untrimmed) ?? untrimmed;
    this.unindex(object.metadata);
    const value = this.options.index?.(object);
    if (value !== undefined) getOrInsert(this.indexed, value, () => new Set<Stored<T>>()).add(object);
    this.objects.set(keyText(object.metadata), object);
    this.notify({ type: 'put', object });
  }

  private remove(object: Stored<T>): void {
    this.unindex(object.metadata);
    this.objects.delete(keyText(object.metadata));
    this.notify({ type: 'deleted', object });
  }

  private unindex(key: ObjectKey): void {
    const known = this.get(key);
    const value = known && this.options.index?.(known);
    if (!known || value === undefined) return;
    const objects = this.indexed.get(value);
    if (objects?.delete(known) && objects.size === 0) this.indexed.delete(value);
  }

  private notify(event: ObjectEvent<T>): void {
    try {
      this.listener(event);
    } catch (error) {
      const fields = { kind: event.object.kind, key: keyText(event.object.metadata), error: messageOf(error) };
      this.options.log.error(fields, 'a watch event handler failed');
    }
  }
}
