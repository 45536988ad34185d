import { useState } from 'react';
import { sameData } from '@/lib/model/json';
import type { Point } from '@/lib/views/graph/layers';
import { anchored, type Layout, layOut } from '@/lib/views/graph/layout';
import type { Graph } from '@/lib/views/graph/shape';

/**
 * Lays out again only when the shape changes, and then around `focusOf` the layout before, which stays in place. Gives
 * the layout with the graph that it was made from.
 */
export function useLayout(graph: Graph, focusOf: (previous: Layout) => Point): { graph: Graph; layout: Layout } {
  const [last, setLast] = useState(() => ({ graph, layout: layOut(graph.shape) }));
  if (sameData(last.graph.shape, graph.shape)) return last;
  const next = { graph, layout: anchored(layOut(graph.shape), last.layout, focusOf(last.layout)) };
  setLast(next);
  return next;
}
