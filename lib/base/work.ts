/**
 * A computation that grows with the size of a run. It yields wherever it may be paused, so that a server can do other
 * things in between. Its result does not depend on whether it was paused.
 */
export type Work<Result = void> = Generator<void, Result, void>;

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const next = work.next();
    if (next.done) return next.value;
  }
}

/** Pausing costs about as much as the cheapest things that are done to an item. */
const ITEMS_PER_PAUSE = 16;

export function* eachOf<Item>(items: Iterable<Item>, act: (item: Item) => unknown): Work {
  let count = 0;
  for (const item of items) {
    act(item);
    if (++count % ITEMS_PER_PAUSE === 0) yield;
  }
}

/** As `map`, less the results that are `undefined`. */
export function* collect<Item, Result>(
  items: Iterable<Item>,
  make: (item: Item) => Result | undefined,
): Work<Result[]> {
  const results: Result[] = [];
  yield* eachOf(items, (item) => {
    const result = make(item);
    if (result !== undefined) results.push(result);
  });
  return results;
}

/** `groupBy`, for any number of items. */
export function* grouping<Key, Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Work<Map<Key, [Item, ...Item[]]>> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  yield* eachOf(items, (item) => {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}
