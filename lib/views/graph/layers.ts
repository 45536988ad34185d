import { getOrInsert } from '../../base/maps';

/**
 * Layered layout, left to right. It is a pure function of the boxes' sizes, order and edges, keeps declared order
 * wherever that crosses no more edges, and is quick enough for the most that a graph draws to need no worker, so a
 * new shape is never drawn a frame late.
 */

const LAYER_GAP = 48;
const BOX_GAP = 16;
const BALANCING_SWEEPS = 4;

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Size {
  readonly id: string;
  /** Ids that name no box, and edges that would close a cycle, are ignored. */
  readonly after: readonly string[];
}

export interface EdgeRoute {
  readonly from: string;
  readonly to: string;
  /** From the right edge of `from`: straight to each odd point, and in a curve to each even one. */
  readonly points: readonly Point[];
}

export interface Layered extends Size {
  readonly positions: ReadonlyMap<string, Point>;
  readonly routes: readonly EdgeRoute[];
}

/** A box, or a dummy node that reserves space for long edges in a layer that they cross. */
interface Slot extends Size {
  readonly layer: number;
  readonly before: Slot[];
  readonly next: Slot[];
  /** Its middle. */
  y: number;
}

export function layOutLayers(boxes: readonly Box[]): Layered {
  const { slots, layers, chains } = fillLayers(boxes);
  for (const layer of layers) {
    layer.forEach((slot, place) => {
      slot.y = slot.before.length > 0 ? meanY(slot.before) : place;
    });
    layer.sort((a, b) => a.y - b.y);
    resolveOverlaps(layer, (slot) => (slot.before.length > 0 ? slot.y : 0));
  }
  for (let sweep = 0; sweep < BALANCING_SWEEPS; sweep++) {
    for (const layer of layers.toReversed())
      resolveOverlaps(layer, (slot) => (slot.next.length ? meanY(slot.next) : slot.y));
    for (const layer of layers) resolveOverlaps(layer, (slot) => (slot.before.length ? meanY(slot.before) : slot.y));
  }
  return place(slots, layers, chains);
}

interface Chain {
  readonly from: string;
  readonly to: string;
  readonly slots: readonly Slot[];
}

function fillLayers(boxes: readonly Box[]): { slots: Map<string, Slot>; layers: Slot[][]; chains: Chain[] } {
  const depths = depthsOf(boxes);
  const layers: Slot[][] = [];
  const addSlot = (layer: number, { width, height }: Size): Slot => {
    const slot: Slot = { layer, width, height, before: [], next: [], y: 0 };
    (layers[layer] ??= []).push(slot);
    return slot;
  };
  const slots = new Map(boxes.map((box) => [box.id, addSlot(depths.get(box.id) ?? 0, box)]));
  const dummies = new Map<Slot, Slot>();
  const dummyAfter = (slot: Slot): Slot =>
    getOrInsert(dummies, slot, () => link(slot, addSlot(slot.layer + 1, { width: 0, height: 0 })));
  const chains = boxes.flatMap(({ id, after }) =>
    after.flatMap((from): Chain[] => {
      const [source, target] = [slots.get(from), slots.get(id)];
      if (!source || !target || source.layer >= target.layer) return [];
      const passed = [source];
      let last = source;
      while (last.layer + 1 < target.layer) {
        last = dummyAfter(last);
        passed.push(last);
      }
      return [{ from, to: id, slots: [...passed, link(last, target)] }];
    }),
  );
  return { slots, layers, chains };
}

function link(from: Slot, to: Slot): Slot {
  from.next.push(to);
  to.before.push(from);
  return to;
}

function depthsOf(boxes: readonly Box[]): Map<string, number> {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    const box = byId.get(id);
    const known = depths.get(id);
    if (!box || known !== undefined) return known ?? -1;
    depths.set(id, -1);
    const depth = Math.max(-1, ...box.after.map(depthOf)) + 1;
    depths.set(id, depth);
    return depth;
  };
  for (const { id } of boxes) depthOf(id);
  return depths;
}

function meanY(slots: readonly Slot[]): number {
  return slots.reduce((sum, { y }) => sum + y, 0) / slots.length;
}

/** Moves a layer's slots as near to where they want to be as their order allows, by pooling those that collide. */
function resolveOverlaps(layer: readonly Slot[], wantedY: (slot: Slot) => number): void {
  const pools: { shift: number; count: number }[] = [];
  let edge = 0;
  const offsets = layer.map((slot) => {
    const offset = edge + slot.height / 2;
    edge += slot.height + BOX_GAP;
    let pool = { shift: wantedY(slot) - offset, count: 1 };
    for (let above = pools.at(-1); above && above.shift > pool.shift; above = pools.at(-1)) {
      const count = above.count + pool.count;
      pool = { shift: (above.shift * above.count + pool.shift * pool.count) / count, count };
      pools.pop();
    }
    pools.push(pool);
    return offset;
  });
  const shifts = pools.flatMap(({ shift, count }) => Array.from({ length: count }, () => shift));
  layer.forEach((slot, index) => {
    slot.y = (shifts[index] ?? 0) + (offsets[index] ?? 0);
  });
}

function place(slots: ReadonlyMap<string, Slot>, layers: readonly Slot[][], chains: readonly Chain[]): Layered {
  const all = layers.flat();
  const top = all.reduce((least, slot) => Math.min(least, slot.y - slot.height / 2), Infinity);
  const bottom = all.reduce((most, slot) => Math.max(most, slot.y + slot.height / 2), top);
  const lefts = [0];
  for (const layer of layers) lefts.push((lefts.at(-1) ?? 0) + Math.max(0, ...layer.map((s) => s.width)) + LAYER_GAP);
  const leftOf = (layer: number): number => lefts[layer] ?? 0;
  const at = (x: number, slot: Slot): Point => ({ x, y: Math.round(slot.y - top) });
  const pointsOf = (slot: Slot, index: number, chain: readonly Slot[]): Point[] => {
    const entry = at(leftOf(slot.layer), slot);
    const exit = at(leftOf(slot.layer + 1) - LAYER_GAP, slot);
    if (index === chain.length - 1) return [entry];
    return [index === 0 ? at(entry.x + slot.width, slot) : entry, exit];
  };
  return {
    width: Math.max(0, leftOf(layers.length) - LAYER_GAP),
    height: all.length > 0 ? Math.round(bottom - top) : 0,
    positions: new Map(
      [...slots].map(([id, slot]) => [id, { x: leftOf(slot.layer), y: Math.round(slot.y - top) - slot.height / 2 }]),
    ),
    routes: chains.map(({ from, to, slots: chain }) => ({ from, to, points: chain.flatMap(pointsOf) })),
  };
}
