import type { NodeId } from '../../model/node';
import { type Folds, opensByDefault } from '../folds';
import { type Item, LOOP_FOLD_SIZE } from '../item';
import type { Outline } from '../outline';

/** No more than this many cards are drawn, whatever is opened. */
export const CARD_LIMIT = 300;
/** Templates open by themselves only while the whole stays this small. */
const AUTO_OPEN_CARD_LIMIT = 64;
export const CELL_LIMIT = 480;

/** What is drawn, without any state of its steps: all that the layout depends on. */
export interface CardShape {
  readonly id: NodeId;
  /** A `frame` holds its children as cards; a `grid` holds too many for that, as cells. */
  readonly form: 'card' | 'frame' | 'grid';
  readonly after: readonly NodeId[];
  readonly children: readonly CardShape[];
  readonly cells: number;
}

export interface GraphShape {
  readonly main: readonly CardShape[];
  /** The workflow's exit handler and hooks. */
  readonly lane: readonly CardShape[];
}

export interface Graph {
  readonly shape: GraphShape;
  /** All that is drawn. */
  readonly items: ReadonlyMap<NodeId, Item>;
}

export function graphOf(outline: Outline, folds: Folds): Graph {
  const [entry, ...hooks] = outline.top();
  const inside = entry?.kind === 'template' ? outline.contents(entry) : [];
  const isUnwrapped = inside.length > 0 && inside.length + hooks.length <= CARD_LIMIT;
  const main = isUnwrapped ? inside : entry ? [entry] : [];
  const chosen = entry && !isUnwrapped ? new Map([[entry.id, true], ...folds]) : folds;
  const { forms, items } = chooseForms(outline, [...main, ...hooks], chosen);

  const shapeOf = (item: Item): CardShape => {
    const form = forms.get(item.id) ?? 'card';
    return {
      id: item.id,
      form,
      after: item.after,
      children: form === 'frame' ? outline.contents(item).map(shapeOf) : [],
      cells: form === 'grid' ? Math.min(CELL_LIMIT, sizeOf(outline, item)) : 0,
    };
  };
  return { shape: { main: main.map(shapeOf), lane: hooks.map(shapeOf) }, items };
}

/** Breadth first, so that outer templates get the room before inner ones. */
function chooseForms(
  outline: Outline,
  first: readonly Item[],
  folds: Folds,
): { forms: Map<NodeId, CardShape['form']>; items: Map<NodeId, Item> } {
  const forms = new Map<NodeId, CardShape['form']>();
  const items = new Map(first.map((item) => [item.id, item]));
  for (const item of items.values()) {
    const asked = folds.get(item.id);
    if ((item.kind !== 'template' && item.kind !== 'loop') || !(asked ?? opensByDefault(item))) continue;
    const size = sizeOf(outline, item);
    if (size === 0) continue;
    const isLargeLoop = item.kind === 'loop' && size > LOOP_FOLD_SIZE;
    if (!isLargeLoop && items.size + outline.contents(item).length <= (asked ? CARD_LIMIT : AUTO_OPEN_CARD_LIMIT)) {
      forms.set(item.id, 'frame');
      for (const child of outline.contents(item)) items.set(child.id, child);
    } else if (asked) forms.set(item.id, 'grid');
  }
  return { forms, items };
}

function sizeOf(outline: Outline, item: Item): number {
  return item.kind === 'loop' ? (item.size ?? 0) : outline.contents(item).length;
}

/** The item itself if it is drawn, or else the fold that it lies in. */
export function drawnAs({ items }: Graph, item: Item | undefined): Item | undefined {
  let each = item;
  while (each && !items.has(each.id)) each = each.parent;
  return each;
}

/** What an item waits for and what waits for it, near or far, with the item itself. */
export function lineageOf({ items }: Graph, id: NodeId): ReadonlySet<NodeId> {
  const followers = new Map<NodeId, NodeId[]>([...items.keys()].map((each) => [each, []]));
  for (const item of items.values()) {
    for (const before of item.after) followers.get(before)?.push(item.id);
  }
  const reach = (neighbours: (id: NodeId) => readonly NodeId[] | undefined): Set<NodeId> => {
    const found = new Set([id]);
    for (const each of found) for (const next of neighbours(each) ?? []) found.add(next);
    return found;
  };
  return new Set([...reach((each) => items.get(each)?.after), ...reach((each) => followers.get(each))]);
}
