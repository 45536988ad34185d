import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { type Frame, frameDecoder, HEARTBEAT, HEARTBEAT_MS, LIVE_PATH, type Subscription } from '@/lib/live/protocol';
import { serverUrl, sessionHeaders } from '../ui/api';

const IDLE_TIMEOUT_MS = 3 * HEARTBEAT_MS;
const BACKOFF: Backoff = { firstMs: 250, maxMs: 3000 };
/** A page mounts and unmounts its topics in a burst; one new stream serves them all. */
const DEBOUNCE_MS = 10;

export type StreamEvent =
  { readonly type: 'frame'; readonly frame: Frame } | { readonly type: 'lost'; readonly signedOut: boolean };

/** Holds one stream open for a changing set of subscriptions, and resumes each from its cursor after a break. */
export class LiveStream {
  private subscriptions = new Map<string, Subscription>();
  private request: AbortController | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private retries = 0;

  constructor(private readonly emit: (event: StreamEvent) => void) {}

  /** A subscription that is already followed keeps the stream's cursor, which may be ahead of its owner's. */
  follow(wanted: readonly Subscription[]): void {
    this.subscriptions = new Map(wanted.map((each) => [each.id, this.subscriptions.get(each.id) ?? each]));
    this.openAfter(DEBOUNCE_MS);
  }

  close(): void {
    clearTimeout(this.timer);
    this.request?.abort();
  }

  private openAfter(delayMs: number): void {
    this.close();
    this.timer = setTimeout(() => void this.open(), delayMs);
  }

  private async open(): Promise<void> {
    const request = new AbortController();
    this.request = request;
    this.resetIdleTimer();
    // A POST, because the subscriptions of many tabs do not fit in a URL.
    const response = await fetch(serverUrl(LIVE_PATH), {
      method: 'POST',
      signal: request.signal,
      headers: { ...sessionHeaders(), accept: 'text/event-stream', 'content-type': 'application/json' },
      body: JSON.stringify([...this.subscriptions.values()]),
    }).catch(() => undefined);
    // However a stream ends, the answer is the same: open another.
    if (response?.ok && response.body) await this.read(response.body, request.signal).catch(() => undefined);
    if (!request.signal.aborted) this.reconnect(response?.status === 401);
  }

  private async read(body: NonNullable<Response['body']>, signal: AbortSignal): Promise<void> {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    const decode = frameDecoder();
    for (let chunk = await reader.read(); !chunk.done && !signal.aborted; chunk = await reader.read()) {
      this.resetIdleTimer();
      for (const frame of decode(chunk.value)) this.handleFrame(frame);
    }
  }

  private handleFrame(frame: Frame): void {
    const subscription = this.subscriptions.get(frame.event);
    if (subscription) this.subscriptions.set(frame.event, { ...subscription, cursor: frame.id });
    if (frame.event === HEARTBEAT) this.retries = 0;
    this.emit({ type: 'frame', frame });
  }

  private resetIdleTimer(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.reconnect(false), IDLE_TIMEOUT_MS);
  }

  private reconnect(signedOut: boolean): void {
    this.emit({ type: 'lost', signedOut });
    this.openAfter(backoffMs(BACKOFF, this.retries++));
  }
}
