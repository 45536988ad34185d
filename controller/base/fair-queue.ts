/** A first-in, first-out queue for each key. The keys are served round-robin, so a long queue starves no other. */
export class FairQueue<Item> {
  /** The key that is served next comes first. */
  private readonly queues = new Map<string, Set<Item>>();

  get isEmpty(): boolean {
    return this.queues.size === 0;
  }

  add(key: string, item: Item): void {
    this.queues.set(key, (this.queues.get(key) ?? new Set<Item>()).add(item));
  }

  delete(key: string, item: Item): void {
    const queue = this.queues.get(key);
    if (queue?.delete(item) && queue.size === 0) this.queues.delete(key);
  }

  /** A key whose first item is not ready keeps its place. */
  take(isReady: (item: Item) => boolean = () => true): Item | undefined {
    for (const [key, queue] of this.queues) {
      const [item] = queue;
      if (item === undefined || !isReady(item)) continue;
      queue.delete(item);
      this.queues.delete(key);
      if (queue.size > 0) this.queues.set(key, queue);
      return item;
    }
    return undefined;
  }
}
