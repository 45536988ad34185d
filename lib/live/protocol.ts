// One stream of server-sent events carries many subscriptions. A frame's `event` names the subscription, its `id` is
// the cursor from which that subscription resumes, and its `data` is a `Delivery`.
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

export function encodeFrame({ event, id, data }: Frame): string {
  return `event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${data}\n\n`;
}

/** Returns a function that takes the stream's text piece by piece, and gives the frames that each piece completes. */
export function frameDecoder(): (text: string) => Frame[] {
  let unfinishedLine = '';
  let fields: Partial<Record<string, string>> = {};
  return (text) => {
    const lines = text.split('\n');
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? '';
    const frames: Frame[] = [];
    for (const line of lines) {
      if (line === '') {
        const { event, id, data } = fields;
        if (event !== undefined && data !== undefined) frames.push({ event, id, data });
        fields = {};
      } else {
        const colon = line.indexOf(': ');
        fields[line.slice(0, colon)] = line.slice(colon + 2);
      }
    }
    return frames;
  };
}
