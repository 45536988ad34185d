import { type Clock, sleep } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { retryAfterMs } from '../outbound/retry-after';

const DEFAULT_WAIT_MS = 1000;
/** A longer wait is the caller's, which can say what it waits for and do other work meanwhile. */
const MAX_BLOCKING_MS = 1000;
const MAX_WAIT_MS = 600_000;

interface Call {
  readonly method?: string;
  readonly path: string;
}

/**
 * Keeps to the API server's Retry-After. It holds back every request with the same verb and resource, and no others,
 * so that a wait for pods does not cost the Lease.
 */
export class Throttle {
  private readonly untilMs = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  get isActive(): boolean {
    return this.untilMs.size > 0;
  }

  note(call: Call, status: number, retryAfter: string | undefined): void {
    if (status !== 429 && !(status >= 500 && retryAfter)) return;
    const nowMs = this.clock.now();
    const askedMs = retryAfterMs(retryAfter, nowMs);
    const untilMs = nowMs + (Number.isNaN(askedMs) ? DEFAULT_WAIT_MS : Math.min(askedMs, MAX_WAIT_MS));
    this.untilMs.set(classOf(call), Math.max(untilMs, this.untilMs.get(classOf(call)) ?? 0));
  }

  /** Resolves when the call may be made, or rejects as Unavailable if that is not soon. */
  async admit(call: Call): Promise<void> {
    const untilMs = this.untilMs.get(classOf(call)) ?? 0;
    const waitMs = untilMs - this.clock.now();
    if (waitMs > MAX_BLOCKING_MS) {
      const until = new Date(untilMs).toISOString();
      throw new HeadwayError('Unavailable', `the Kubernetes API is overloaded, and asked us to wait until ${until}`);
    }
    if (waitMs > 0) await sleep(this.clock, waitMs);
    else this.untilMs.delete(classOf(call));
  }
}

function classOf({ method = 'GET', path }: Call): string {
  const [resource, , subresource = ''] = path
    .replace(/^\/(api|apis\/[^/]+)\/[^/]+\/(namespaces\/[^/]+\/)?/, '')
    .split('/');
  return `${method} ${resource}/${subresource}`;
}
