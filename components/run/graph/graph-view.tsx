'use client';
import { Background, ReactFlow, ReactFlowProvider, useReactFlow } from '@xyflow/react';
import clsx from 'clsx';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { type Direction, MIN_ZOOM, neighbour } from '@/lib/views/graph/camera';
import type { Layout, Placed } from '@/lib/views/graph/layout';
import { drawnAs, type Graph, graphOf, lineageOf } from '@/lib/views/graph/shape';
import { hasFailure } from '@/lib/views/item-view';
import type { Outline } from '@/lib/views/outline';
import { IconButton } from '../../ui/button';
import { useShortcuts } from '../../ui/use-shortcuts';
import { useArrows } from '../parts/use-arrows';
import { useOutline, useOutlineActions } from '../store/run-store';
import { NODE_TYPES } from './cards';
import { EDGE_TYPES } from './edge';
import { toFlow } from './flow';
import { GraphContext } from './graph-context';
import { useCamera } from './use-camera';
import { useLayout } from './use-layout';
import './graph.css';

const MAX_ZOOM = 1.5;
/** A run opens no smaller than this, and is then cut off at its right: unreadable cards help nobody. */
const READABLE_ZOOM = 0.62;
/** A preview is for the shape, so showing more of it matters more than legible text. */
const PREVIEW_OPENING = { minZoom: 0.45 };

interface GraphViewProps {
  /** For a drawing of a spec that is being edited: it fits each new shape, and leaves keys and scrolling to the page. */
  preview?: boolean;
  /** The run's own panel is open, which names no step to keep in sight. */
  hasRunPanel?: boolean;
}

/**
 * The canvas fills the nearest positioned ancestor, also behind whatever stands above this component in it: so a strip
 * that grows there covers more of the canvas, and moves nothing.
 */
export function GraphView(props: GraphViewProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ preview, hasRunPanel }: GraphViewProps): ReactNode {
  const { outline, folds, selected } = useOutline();
  const actions = useOutlineActions();
  const { select } = actions;
  const { paneRef, fit, show, centre } = useCamera();
  const [ready, setReady] = useState(false);
  const [touchedId, setTouchedId] = useState<string>();
  const graph = useMemo(() => graphOf(outline, folds), [outline, folds]);
  const currentId = drawnAs(graph, selected)?.id;
  const { layout, graph: laidOut } = useLayout(
    graph,
    (previous) => placeOf(previous, touchedId ?? currentId) ?? centre(),
  );
  const { nodes, edges } = useMemo(() => toFlow(layout, laidOut), [layout, laidOut]);
  const graphState = useMemo(() => {
    const onFold = (id: string, open: boolean): void => {
      setTouchedId(id);
      actions.setOpen(id, open);
    };
    return { preview, currentId, lineage: currentId ? lineageOf(laidOut, currentId) : undefined, onFold };
  }, [laidOut, preview, currentId, actions]);

  const showCurrent = useEffectEvent(() => {
    const place = placeOf(layout, currentId);
    if (place && ready) show(layout, place);
  });
  useEffect(() => showCurrent(), [currentId]);
  const makeRoom = useEffectEvent(
    () => ready && fit(layout, { minZoom: READABLE_ZOOM, start: placeOf(layout, focusOf(graph, outline)) }),
  );
  useEffect(() => {
    if (hasRunPanel) makeRoom();
  }, [hasRunPanel]);
  const refit = useEffectEvent(() => preview && ready && fit(layout, PREVIEW_OPENING));
  useEffect(() => void refit(), [layout]);

  const move = (direction: Direction): void => {
    const next = currentId ? neighbour(layout, currentId, direction) : layout.placed[0]?.id;
    if (next) select(next);
  };
  useArrows(preview ? undefined : move);
  useShortcuts(preview ? {} : { f: () => fit(layout) });

  return (
    <div ref={paneRef} className="flex min-h-0 flex-1 items-end">
      <section
        aria-label="Graph"
        data-preview={preview}
        className={clsx('absolute inset-0 isolate', !ready && 'opacity-0')}
      >
        <GraphContext value={graphState}>
          <ReactFlow
            {...READ_ONLY}
            nodes={nodes}
            edges={edges}
            panOnScroll={!preview}
            preventScrolling={!preview}
            onPaneClick={() => select(undefined)}
            onMoveEnd={() => setTouchedId(undefined)}
            onInit={() => {
              fit(
                layout,
                preview
                  ? PREVIEW_OPENING
                  : { minZoom: READABLE_ZOOM, start: placeOf(layout, currentId ?? focusOf(graph, outline)) },
              );
              setReady(true);
            }}
          >
            <Background gap={20} size={1} />
          </ReactFlow>
        </GraphContext>
      </section>
      <ZoomControls onFit={() => fit(layout)} />
    </div>
  );
}

const READ_ONLY = {
  nodeTypes: NODE_TYPES,
  edgeTypes: EDGE_TYPES,
  minZoom: MIN_ZOOM,
  maxZoom: MAX_ZOOM,
  zIndexMode: 'manual',
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  zoomOnScroll: false,
  zoomOnDoubleClick: false,
  disableKeyboardA11y: true,
  deleteKeyCode: null,
  selectionKeyCode: null,
  panActivationKeyCode: null,
} as const;

function ZoomControls({ onFit }: { onFit: () => void }): ReactNode {
  const flow = useReactFlow();
  return (
    <div className="card relative m-3 flex p-0.5">
      <IconButton icon={Minus} label="Zoom out" onClick={() => void flow.zoomOut()} />
      <IconButton icon={Plus} label="Zoom in" onClick={() => void flow.zoomIn()} />
      <IconButton icon={Maximize} label="Fit the whole graph" onClick={onFit} />
    </div>
  );
}

function placeOf(layout: Layout, id: string | undefined): Placed | undefined {
  return layout.placed.find((each) => each.id === id);
}

/** Where a graph that does not fit opens: at its first failure, or else at work that is under way. */
function focusOf({ items }: Graph, outline: Outline): string | undefined {
  const innermostFirst = [...items.values()].reverse();
  const focus =
    innermostFirst.find((item) => hasFailure(outline, item)) ??
    innermostFirst.find((item) => item.node && item.node.finishedMs === undefined);
  return focus?.id;
}
