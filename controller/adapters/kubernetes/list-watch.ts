// A reflector: lists, watches from that version, and relists when it must. It retries until stopped.

import { sleep, systemClock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { parseJson } from '@/lib/model/json-text';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject, Stored } from '@/lib/model/objects';
import { asStored, type KubeClient, type Listing, pathOf, type Selection } from './client';
import { hasStatus, toKubeError } from './errors';
import { linesOf } from './transport';

const BACKOFF: Backoff = { firstMs: 100, maxMs: 5000 };
const DEFAULT_WATCH_SECONDS = 30;
/** A watch that lasted this long worked, however it ended. */
const HEALTHY_MS = 1000;

export interface WatchOptions extends Selection {
  readonly log: Log;
  /** The server is asked to end each watch after this long, so one that is silent for longer is known to be dead. */
  readonly watchSeconds?: number;
}

export interface WatchSink<T extends KubeObject> {
  /** The full set. Any object known from an earlier version and not listed has been deleted. */
  listed(listing: Listing<T>): void;
  put(object: Stored<T>): void;
  deleted(object: Stored<T>): void;
}

type WatchLine<T> =
  { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T } | { type: 'ERROR'; object: { code?: number } };

export class ListWatch<T extends KubeObject> {
  private readonly stopping = new AbortController();
  /** Unset when the next thing to do is to list. */
  private resourceVersion?: string;
  private running?: Promise<void>;

  constructor(
    private readonly client: KubeClient,
    private readonly kind: Kind<T>,
    private readonly sink: WatchSink<T>,
    private readonly options: WatchOptions,
  ) {}

  /** Resolves after the first list. Rejects, and stops, if that is refused for a missing permission or CRD. */
  async start(): Promise<void> {
    for (let failures = 0; this.resourceVersion === undefined && !this.stopping.signal.aborted; ) {
      try {
        await this.list();
      } catch (error) {
        // A leader that went on trying after its term would never begin the next one.
        if (this.client.isSpent || hasCode(error, 'Forbidden', 'NotFound', 'Unauthenticated', 'Invalid')) throw error;
        await this.backOff(++failures, error);
      }
    }
    this.running = this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    for (let failures = 0; !this.stopping.signal.aborted; ) {
      let openedMs = Number.POSITIVE_INFINITY;
      let lastError: unknown;
      try {
        if (this.resourceVersion === undefined) await this.list();
        openedMs = performance.now();
        await this.watch();
      } catch (error) {
        lastError = error;
        // 410: our version is older than the server remembers. 504: it is newer, as after etcd was restored.
        if (hasStatus(error, 410) || hasStatus(error, 504)) this.resourceVersion = undefined;
      }
      if (performance.now() - openedMs >= HEALTHY_MS) failures = 0;
      else await this.backOff(++failures, lastError);
    }
  }

  private async list(): Promise<void> {
    const listing = await this.client.list(this.kind, this.options, this.stopping.signal);
    this.resourceVersion = listing.resourceVersion;
    this.deliver(() => this.sink.listed(listing));
  }

  private async watch(): Promise<void> {
    const { namespace, labelSelector, fieldSelector, watchSeconds = DEFAULT_WATCH_SECONDS } = this.options;
    const { resourceVersion } = this;
    const stream = await this.client.stream({
      path: pathOf(this.kind, { namespace }),
      query: {
        watch: true,
        allowWatchBookmarks: true,
        timeoutSeconds: watchSeconds,
        resourceVersion,
        labelSelector,
        fieldSelector,
      },
      silenceMs: watchSeconds * 1250,
      signal: this.stopping.signal,
    });
    for await (const lines of linesOf(stream)) {
      for (const line of lines) this.handleEvent(parseJson(line));
    }
  }

  private handleEvent(event: WatchLine<T>): void {
    if (event.type === 'ERROR') throw toKubeError(event.object.code ?? 500, event.object);
    const object = asStored(this.kind, event.object);
    this.resourceVersion = object.metadata.resourceVersion;
    if (event.type === 'DELETED') this.deliver(() => this.sink.deleted(object));
    else if (event.type !== 'BOOKMARK') this.deliver(() => this.sink.put(object));
  }

  private deliver(call: () => void): void {
    try {
      call();
    } catch (error) {
      this.options.log.error({ kind: this.kind.kind, error: messageOf(error) }, 'a watch event handler failed');
    }
  }

  private async backOff(failures: number, lastError: unknown): Promise<void> {
    const { signal } = this.stopping;
    if (signal.aborted) return;
    if (lastError !== undefined && failures > 1) {
      const fields = { kind: this.kind.kind, failures, error: messageOf(lastError) };
      this.options.log.warn(fields, 'a watch failed and will be tried again');
    }
    const delayMs = backoffMs(BACKOFF, failures - 1);
    await sleep(systemClock, delayMs * (0.5 + Math.random() / 2), signal).catch(() => {});
  }
}

/** Whether version `a` of an object was written after version `b`. Versions are decimal numbers of any length. */
export function isNewer(a: string, b: string): boolean {
  return a.length === b.length ? a > b : a.length > b.length;
}
