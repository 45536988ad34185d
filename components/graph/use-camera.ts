import { useReactFlow } from '@xyflow/react';
import { type RefObject, useRef } from 'react';
import { fitted, showing, tightened } from '@/lib/views/graph/camera';
import type { Point } from '@/lib/views/graph/layers';
import { boundsOf, type Layout, type Rect } from '@/lib/views/graph/layout';

const MOVE_MS = 120;

export interface CameraControls {
  /** Goes on the element whose box is the part of the canvas that nothing covers. */
  readonly windowRef: RefObject<HTMLDivElement | null>;
  /** The whole graph; or with `start`, as much as stays readable, with that in sight. */
  readonly fit: (layout: Layout, opening?: { start?: Rect }) => void;
  readonly show: (layout: Layout, target: Rect) => void;
  /** The middle of the window, in the graph's coordinates. */
  readonly centre: () => Point;
}

/** Only the reader's own acts move the camera. */
export function useCamera(): CameraControls {
  const flow = useReactFlow();
  const windowRef = useRef<HTMLDivElement>(null);
  const window = (): Rect => {
    const { offsetLeft = 0, offsetTop = 0, offsetWidth = 0, offsetHeight = 0 } = windowRef.current ?? {};
    return { x: offsetLeft, y: offsetTop, width: offsetWidth, height: offsetHeight };
  };
  const glide = (): { duration: number } => ({
    duration: matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : MOVE_MS,
  });
  return {
    windowRef,
    fit(layout, opening) {
      const camera = fitted(boundsOf(layout), window(), { readable: opening !== undefined });
      void flow.setViewport(opening?.start ? showing(camera, opening.start, window()) : camera, opening ? {} : glide());
    },
    show(layout, target) {
      const camera = tightened(flow.getViewport(), boundsOf(layout), window());
      void flow.setViewport(showing(camera, target, window()), glide());
    },
    centre() {
      const { x, y, width, height } = window();
      const camera = flow.getViewport();
      return { x: (x + width / 2 - camera.x) / camera.zoom, y: (y + height / 2 - camera.y) / camera.zoom };
    },
  };
}
