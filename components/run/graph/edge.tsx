import type { Edge, EdgeProps } from '@xyflow/react';
import clsx from 'clsx';
import { type ReactNode, use } from 'react';
import type { Point } from '@/lib/views/graph/layers';
import type { Wire } from '@/lib/views/graph/layout';
import type { Item } from '@/lib/views/item';
import { useOutlinePart } from '../store/run-store';
import { GraphContext } from './graph-context';

export type WireEdge = Edge<{ wire: Wire; targets: readonly Item[] }, 'wire'>;

export const EDGE_TYPES = { wire: WireLine };

/** Solid once the run has passed along it, dashed before. */
function WireLine({ data }: EdgeProps<WireEdge>): ReactNode {
  const { lineage } = use(GraphContext);
  const isTaken = useOutlinePart(({ outline }) =>
    data?.targets.some((item) => (outline.current(item).node?.phase ?? 'Omitted') !== 'Omitted'),
  );
  if (!data) return null;
  const { from, to, points } = data.wire;
  const isHighlighted = lineage && from.some((id) => lineage.has(id)) && to.some((id) => lineage.has(id));
  return (
    <path
      d={pathThrough(points)}
      fill="none"
      strokeWidth={isHighlighted ? 1.75 : 1.25}
      strokeDasharray={isTaken ? undefined : '3 4'}
      strokeLinecap="round"
      className={clsx('transition-colors', isHighlighted ? 'stroke-accent' : 'stroke-muted/55')}
    />
  );
}

function pathThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x} ${y}`;
      const middle = (last.x + x) / 2;
      return last.y === y ? `H${x}` : `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
    })
    .join('');
}
