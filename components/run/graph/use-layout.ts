import { useState } from 'react';
import { sameData } from '@/lib/model/json';
import type { Point } from '@/lib/views/graph/layers';
import { anchored, type Layout, layOut } from '@/lib/views/graph/layout';
import type { GraphShape } from '@/lib/views/graph/shape';

/** Lays out again only when the shape changes, and then around `focusOf` the layout before, which stays in place. */
export function useLayout(shape: GraphShape, focusOf: (previous: Layout) => Point): Layout {
  const [last, setLast] = useState(() => ({ shape, layout: layOut(shape) }));
  if (sameData(last.shape, shape)) return last.layout;
  const layout = anchored(layOut(shape), last.layout, focusOf(last.layout));
  setLast({ shape, layout });
  return layout;
}
