import { type NodeId, TOP } from '../model/node';
import { hasEnded } from '../model/phases';
import type { Run } from '../model/run';
import { isRecursive } from './folds';
import { type Item, plannedStatus } from './item';
import { childItems, topItems } from './plan';
import { innerStatus, type StatusView } from './status';

/** One state of a run, as items: its nodes, and the steps that its spec has yet to start. Each part is made on demand. */
export class Outline {
  private readonly known = new Map<NodeId, readonly Item[]>();
  private readonly byId = new Map<NodeId, Item>();

  constructor(readonly run: Run) {}

  /** The entrypoint, then the workflow's hooks and exit handler. */
  top(): readonly Item[] {
    return this.remember(TOP, () => topItems(this.run));
  }

  /** A step that was tried more than once holds its attempts. */
  children(item: Item): readonly Item[] {
    if (item.kind === 'step' && !item.attempts) return [];
    return this.remember(item.id, () => childItems(this.run, item));
  }

  /** What is inside, looking through to the last attempt. */
  contents(item: Item): readonly Item[] {
    const lastAttempt = (item.attempts ?? 0) > 1 ? this.children(item).at(-1) : undefined;
    return this.children(lastAttempt ?? item);
  }

  status(item: Item): StatusView {
    return item.node ? innerStatus(this.run.nodes, item.node) : plannedStatus(item, hasEnded(this.run.status.phase));
  }

  /** A node that has no item of its own, such as a group of steps or an only attempt, gives the item around it. */
  find(id: NodeId | undefined): Item | undefined {
    const node = this.run.nodes.get(id);
    if (!node) return id === undefined ? undefined : this.findPlanned(id);
    const path = new Set([node, ...this.run.nodes.ancestors(node)].map((each) => each.id));
    const onPath = (items: readonly Item[]): Item | undefined => {
      const item = items.find((each) => path.has(each.id));
      return item && item.id !== id ? (onPath(this.children(item)) ?? item) : item;
    };
    return onPath(this.top());
  }

  /** What an item of an earlier state of the run is in this one. One that has gone is given back as it was. */
  current(earlier: Item): Item {
    // Making its siblings indexes them, which spares a search for each.
    if (earlier.parent) this.children(this.current(earlier.parent));
    else this.top();
    return this.byId.get(earlier.id) ?? this.find(earlier.id) ?? earlier;
  }

  /** Parents first. Recursion that has not started goes on for ever, so it is left closed. */
  *all(items: readonly Item[] = this.top()): Generator<Item> {
    for (const item of items) {
      yield item;
      const hasStarted = item.node !== undefined && item.node.type !== 'Skipped';
      if (hasStarted || !isRecursive(item)) yield* this.all(this.children(item));
    }
  }

  private findPlanned(id: NodeId): Item | undefined {
    const shown = this.byId.get(id);
    if (shown) return shown;
    for (const item of this.all()) if (item.id === id) return item;
    return undefined;
  }

  private remember(id: NodeId, make: () => readonly Item[]): readonly Item[] {
    const known = this.known.get(id);
    if (known) return known;
    const items = make();
    if (items.length > 0) this.known.set(id, items);
    for (const item of items) this.byId.set(item.id, item);
    return items;
  }
}
