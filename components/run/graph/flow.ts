import { type Node, Position } from '@xyflow/react';
import type { Layout } from '@/lib/views/graph/layout';
import type { Graph } from '@/lib/views/graph/shape';
import type { WireEdge } from './edge';

/** Wires run over frames and under cards. */
const Z = { frame: 0, lane: 0, wire: 1, card: 2, grid: 2 };

/** Sizes and handles are given, so React Flow need not wait for measurements, and draws a new layout in one pass. */
export function toFlow({ placed, wires }: Layout, { items }: Graph): { nodes: Node[]; edges: WireEdge[] } {
  return {
    nodes: placed.map(({ id, form, x, y, width, height }) => ({
      id,
      type: form,
      position: { x, y },
      width,
      height,
      zIndex: Z[form],
      data: { item: items.get(id) },
      style: { pointerEvents: 'none' },
      handles: [
        { type: 'target', position: Position.Left, x: 0, y: height / 2 },
        { type: 'source', position: Position.Right, x: width, y: height / 2 },
      ],
    })),
    edges: wires.map((wire, index) => ({
      id: String(index),
      type: 'wire',
      source: wire.from[0] ?? '',
      target: wire.to[0] ?? '',
      zIndex: Z.wire,
      data: { wire, targets: wire.to.flatMap((id) => items.get(id) ?? []) },
      domAttributes: { 'aria-hidden': true },
    })),
  };
}
