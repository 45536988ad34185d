import { randomBytes } from 'node:crypto';
import type { Context } from '../context';

/** Prefixes process-local cursors, so that other replicas ignore them. */
export const PROCESS_ID = randomBytes(6).toString('base64url');

export interface FeedRequest {
  readonly context: Context;
  /** As the browser sent them: parse them, then authorise. */
  readonly params: unknown;
  /** That of the last update which the browser has. Without one, the first message must stand by itself. */
  readonly cursor?: string;
  /** Fires when the feed must end and unsubscribe. */
  readonly signal: AbortSignal;
}

export interface Update<Message> {
  readonly message: Message;
  /** One line. */
  readonly cursor: string;
}

/** The next update is pulled only after the last was sent, so a feed must coalesce changes in between. */
export type Feed<Message> = (request: FeedRequest) => AsyncIterable<Update<Message>>;
