import type { Point } from './layers';
import type { Layout, Placed, Rect } from './layout';

const MARGIN = 32;
export const MIN_ZOOM = 0.1;

/** As React Flow's viewport. */
export interface Camera extends Point {
  readonly zoom: number;
}

export type Direction = 'left' | 'right' | 'up' | 'down';

/** `pane` is the part of the canvas that nothing covers, in pixels. */
export function fitCamera(bounds: Rect, pane: Rect, minZoom: number = MIN_ZOOM): Camera {
  const room = { width: pane.width - 2 * MARGIN, height: pane.height - 2 * MARGIN };
  const whole = Math.min(1, room.width / bounds.width, room.height / bounds.height);
  const zoom = Math.max(minZoom, whole);
  return {
    zoom,
    x: Math.round(pane.x + MARGIN + Math.max(0, (room.width - bounds.width * zoom) / 2) - bounds.x * zoom),
    y: Math.round(pane.y + MARGIN + (room.height - bounds.height * zoom) / 2 - bounds.y * zoom),
  };
}

/** Gives up empty canvas at the left for what is cut off at the right, as when the panel opens. */
export function shiftIntoPane(camera: Camera, bounds: Rect, pane: Rect): Camera {
  const left = camera.x + bounds.x * camera.zoom;
  const empty = left - pane.x - MARGIN;
  const cutOff = left + bounds.width * camera.zoom - (pane.x + pane.width - MARGIN);
  return { ...camera, x: camera.x - Math.max(0, Math.min(empty, cutOff)) };
}

/** The least move that brings the target, or the start of one that is too large, into the pane. */
export function panToShow(camera: Camera, target: Rect, pane: Rect): Camera {
  const shift = (start: number, length: number, from: number, room: number): number => {
    const overflow = Math.max(0, start + length - (from + room - MARGIN));
    return Math.max(from + MARGIN - start, -overflow);
  };
  const { x, y, zoom } = camera;
  return {
    zoom,
    x: x + shift(x + target.x * zoom, target.width * zoom, pane.x, pane.width),
    y: y + shift(y + target.y * zoom, target.height * zoom, pane.y, pane.height),
  };
}

/** Left and right follow wires; up and down, and wherever no wire leads, go to the nearest card on that side. */
export function neighbour({ placed, wires }: Layout, id: string, direction: Direction): string | undefined {
  const from = placed.find((each) => each.id === id);
  if (!from) return undefined;
  const wired = new Set(
    wires.flatMap((wire) => {
      if (direction === 'right') return wire.from.includes(id) ? wire.to : [];
      return direction === 'left' && wire.to.includes(id) ? wire.from : [];
    }),
  );
  const ahead = ({ x, y }: Placed): number =>
    ({ left: from.x - x, right: x - from.x, up: from.y - y, down: y - from.y })[direction];
  const aside = ({ x, y }: Placed): number =>
    Math.abs(direction === 'up' || direction === 'down' ? x - from.x : y - from.y);
  const candidates = placed.filter((each) =>
    wired.size > 0 ? wired.has(each.id) : each.form !== 'lane' && ahead(each) > 0,
  );
  return candidates.sort((a, b) => ahead(a) + 4 * aside(a) - ahead(b) - 4 * aside(b))[0]?.id;
}
