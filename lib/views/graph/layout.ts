import { getOrInsert } from '../../base/maps';
import type { NodeId } from '../../model/node';
import { type Box, layOutLayers, type Point, type Size } from './layers';
import type { CardShape, GraphShape } from './shape';

const CARD: Size = { width: 208, height: 52 };
const FRAME_HEADER = 36;
const FRAME_PADDING = 12;
export const CELL_PITCH = 16;
const GRID_FOOTER = 24;
const LANE_GAP = 40;
/** No node's id has capitals. */
const LANE_ID = 'LANE';

export interface Rect extends Point, Size {}

export interface Placed extends Rect {
  readonly id: NodeId;
  readonly form: CardShape['form'] | 'lane';
}

export interface Wire {
  /** The items at its ends. Where many lead to many, wires meet at a point, and that end stands for them all. */
  readonly from: readonly NodeId[];
  readonly to: readonly NodeId[];
  /** As in `Route`. */
  readonly points: readonly Point[];
}

export interface Layout extends Size {
  /** Outer before inner. */
  readonly placed: readonly Placed[];
  readonly wires: readonly Wire[];
}

export function layOut({ main, lane }: GraphShape): Layout {
  const flow = layOutSiblings(main);
  if (lane.length === 0) return flow;
  const handlers = framed(LANE_ID, 'lane', layOutSiblings(lane));
  const below = shifted(handlers, { x: 0, y: flow.height + LANE_GAP });
  return {
    width: Math.max(flow.width, handlers.width),
    height: flow.height + LANE_GAP + handlers.height,
    placed: [...flow.placed, ...below.placed],
    wires: [...flow.wires, ...below.wires],
  };
}

function shifted(layout: Layout, by: Point): Layout {
  const move = <T extends Point>(point: T): T => ({ ...point, x: point.x + by.x, y: point.y + by.y });
  return {
    ...layout,
    placed: layout.placed.map(move),
    wires: layout.wires.map((wire) => ({ ...wire, points: wire.points.map(move) })),
  };
}

function gridColumns(cells: number): number {
  return cells > 96 ? 24 : 12;
}

function layOutSiblings(shapes: readonly CardShape[]): Layout {
  const insides = new Map(shapes.map((shape) => [shape.id, layOutOne(shape)]));
  const { boxes, ends } = withJunctions(shapes.map(({ id, after }) => ({ ...(insides.get(id) ?? CARD), id, after })));
  const { width, height, positions, routes } = layOutLayers(boxes);
  const parts = [...insides].map(([id, inside]) => shifted(inside, positions.get(id) ?? { x: 0, y: 0 }));
  const wires = routes.map(({ from, to, points }) => ({
    from: ends.get(from)?.from ?? [from],
    to: ends.get(to)?.to ?? [to],
    points,
  }));
  return {
    width,
    height,
    placed: parts.flatMap((part) => part.placed),
    wires: [...wires, ...parts.flatMap((part) => part.wires)],
  };
}

function layOutOne({ id, form, children, cells }: CardShape): Layout {
  if (form === 'frame') return framed(id, form, layOutSiblings(children));
  const columns = gridColumns(cells);
  const grid = {
    width: columns * CELL_PITCH + 2 * FRAME_PADDING,
    height: FRAME_HEADER + Math.ceil(cells / columns) * CELL_PITCH + GRID_FOOTER + FRAME_PADDING,
  };
  const size = form === 'grid' ? grid : CARD;
  return { ...size, placed: [{ id, form, x: 0, y: 0, ...size }], wires: [] };
}

function framed(id: NodeId, form: Placed['form'], inside: Layout): Layout {
  const size = { width: inside.width + 2 * FRAME_PADDING, height: inside.height + FRAME_HEADER + FRAME_PADDING };
  const { placed, wires } = shifted(inside, { x: FRAME_PADDING, y: FRAME_HEADER });
  return { ...size, placed: [{ id, form, x: 0, y: 0, ...size }, ...placed], wires };
}

/** Several boxes that follow the same several others do so through one point: n + m wires rather than n × m. */
function withJunctions(boxes: readonly Box[]): { boxes: Box[]; ends: Map<string, Pick<Wire, 'from' | 'to'>> } {
  const junctionId = ({ after }: Box): string => `after ${after.toSorted().join(' ')}`;
  const ends = new Map<string, { from: readonly NodeId[]; to: NodeId[] }>();
  for (const box of boxes.filter(({ after }) => after.length > 1)) {
    getOrInsert(ends, junctionId(box), () => ({ from: box.after, to: [] })).to.push(box.id);
  }
  for (const [id, { to }] of ends) if (to.length === 1) ends.delete(id);
  const junctions = [...ends].map(([id, { from }]) => ({ id, after: from, width: 0, height: 0 }));
  const rerouted = boxes.map((box) => (ends.has(junctionId(box)) ? { ...box, after: [junctionId(box)] } : box));
  return { boxes: [...rerouted, ...junctions], ends };
}

/**
 * Shifts a new layout so that the item nearest to `focus`, of those in both, stays where it was: the rest of the graph
 * makes room around what the reader is looking at.
 */
export function anchored(next: Layout, previous: Layout, focus: Point): Layout {
  const after = new Map(next.placed.map((each) => [each.id, each]));
  const distance = ({ x, y }: Point): number => Math.hypot(x - focus.x, y - focus.y);
  const [nearest] = previous.placed.filter(({ id }) => after.has(id)).sort((a, b) => distance(a) - distance(b));
  const moved = nearest && after.get(nearest.id);
  return nearest && moved ? shifted(next, { x: nearest.x - moved.x, y: nearest.y - moved.y }) : next;
}

export function boundsOf({ placed, width, height }: Layout): Rect {
  const least = (values: readonly number[]): number => (values.length > 0 ? Math.min(...values) : 0);
  return { x: least(placed.map(({ x }) => x)), y: least(placed.map(({ y }) => y)), width, height };
}
