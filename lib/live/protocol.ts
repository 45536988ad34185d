// One stream of server-sent events carries many subscriptions. A frame's `event` names the subscription, its `id` is
// the cursor from which that subscription resumes, and its `data` is a `Delivery`.
import { createParser } from 'eventsource-parser';
import type { ErrorCode } from '../model/errors';

/** POST a list of subscriptions to it. */
export const LIVE_PATH = '/api/headway/live';
export const HEARTBEAT_MS = 10_000;
/** The `event` of a heartbeat, whose `data` is the server's time in milliseconds. A stream starts with one. */
export const HEARTBEAT = 'heartbeat';

export interface Subscription {
  readonly id: string;
  readonly topic: string;
  readonly params: unknown;
  readonly cursor?: string;
}

export interface TopicFault {
  readonly code: ErrorCode;
  readonly message: string;
}

export type Delivery<Message = unknown> = { readonly message: Message } | { readonly fault: TopicFault };

export interface Frame {
  readonly event: string;
  readonly id?: string;
  readonly data: string;
}

export const FRAME_END = '\n\n';

export function frameStart({ event, id }: Omit<Frame, 'data'>): string {
  return `event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: `;
}

export function encodeFrame(frame: Frame): string {
  return frameStart(frame) + frame.data + FRAME_END;
}

/** Returns a function that takes the stream's text piece by piece, and gives the frames that each piece completes. */
export function frameDecoder(): (text: string) => Frame[] {
  const frames: Frame[] = [];
  const parser = createParser({ onEvent: ({ event = '', id, data }) => frames.push({ event, id, data }) });
  return (text) => {
    parser.feed(text);
    return frames.splice(0);
  };
}
