import type { ObjectEvent, ObjectStore } from '@/controller/ports/store';
import { Emitter, type Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import type { Kind } from '@/lib/model/kinds';
import { type KubeObject, keyText, type ObjectKey, type Stored } from '@/lib/model/objects';

const cachesByStore = new WeakMap<ObjectStore, Map<Kind, Promise<ObjectCache<KubeObject>>>>();

/**
 * All objects of one kind, kept up to date from the first time that a browser asks until the store closes. Browsers
 * reopen their streams often, and on a cluster each new watch would list the kind again.
 */
export class ObjectCache<T extends KubeObject> {
  /** A deletion is remembered only while the first list, which may still hold the object, is under way. */
  private readonly objects = new Map<string, Stored<T> | undefined>();
  private readonly changes = new Emitter<ObjectKey>();
  private hasSynced = false;

  static of<T extends KubeObject>(store: ObjectStore, kind: Kind<T>): Promise<ObjectCache<T>> {
    const caches = getOrInsert(cachesByStore, store, () => new Map());
    const cache = getOrInsert(caches, kind, () => new ObjectCache<KubeObject>().fill(store, kind));
    cache.catch(() => caches.delete(kind));
    return cache as Promise<ObjectCache<T>>;
  }

  all(): Stored<T>[] {
    return [...this.objects.values()].filter((object) => object !== undefined);
  }

  get(key: ObjectKey): Stored<T> | undefined {
    return this.objects.get(keyText(key));
  }

  watch(listener: (key: ObjectKey) => void): Unsubscribe {
    return this.changes.subscribe(listener);
  }

  private async fill(store: ObjectStore, kind: Kind<T>): Promise<this> {
    const unsubscribe = await store.watch(kind, (event) => this.handleEvent(event));
    try {
      for (const object of await store.list(kind)) {
        if (!this.objects.has(keyText(object.metadata))) this.objects.set(keyText(object.metadata), object);
      }
    } catch (error) {
      unsubscribe();
      throw error;
    }
    this.hasSynced = true;
    return this;
  }

  private handleEvent({ type, object }: ObjectEvent<T>): void {
    const key = keyText(object.metadata);
    if (type === 'deleted' && this.hasSynced) this.objects.delete(key);
    else this.objects.set(key, type === 'put' ? object : undefined);
    this.changes.emit(object.metadata);
  }
}
