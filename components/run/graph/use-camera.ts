import { useReactFlow } from '@xyflow/react';
import { type RefObject, useRef } from 'react';
import { fitCamera, panToShow, shiftIntoPane } from '@/lib/views/graph/camera';
import type { Point } from '@/lib/views/graph/layers';
import { boundsOf, type Layout, type Rect } from '@/lib/views/graph/layout';

const MOVE_MS = 120;

export interface CameraControls {
  /** Goes on the element whose box is the part of the canvas that nothing covers. */
  readonly paneRef: RefObject<HTMLDivElement | null>;
  /** The whole graph; or with `opening`, as much as its zoom allows, with its `start` in sight. */
  readonly fit: (layout: Layout, opening?: { minZoom: number; start?: Rect }) => void;
  readonly show: (layout: Layout, target: Rect) => void;
  /** The middle of the pane, in the graph's coordinates. */
  readonly centre: () => Point;
}

/** Only user actions move the camera. */
export function useCamera(): CameraControls {
  const flow = useReactFlow();
  const paneRef = useRef<HTMLDivElement>(null);
  const pane = (): Rect => {
    const { offsetLeft = 0, offsetTop = 0, offsetWidth = 0, offsetHeight = 0 } = paneRef.current ?? {};
    return { x: offsetLeft, y: offsetTop, width: offsetWidth, height: offsetHeight };
  };
  const animation = (): { duration: number } => ({
    duration: matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : MOVE_MS,
  });
  return {
    paneRef,
    fit(layout, opening) {
      const camera = fitCamera(boundsOf(layout), pane(), opening?.minZoom);
      void flow.setViewport(
        opening?.start ? panToShow(camera, opening.start, pane()) : camera,
        opening ? {} : animation(),
      );
    },
    show(layout, target) {
      const camera = shiftIntoPane(flow.getViewport(), boundsOf(layout), pane());
      void flow.setViewport(panToShow(camera, target, pane()), animation());
    },
    centre() {
      const { x, y, width, height } = pane();
      const camera = flow.getViewport();
      return { x: (x + width / 2 - camera.x) / camera.zoom, y: (y + height / 2 - camera.y) / camera.zoom };
    },
  };
}
