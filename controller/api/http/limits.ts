import type { Clock } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';

export interface Limits {
  /** From one address, signed in or not. */
  readonly requestsPerSecond?: number;
  /** Of one caller at one address, streams included. */
  readonly openRequests?: number;
}

/** Limits each client's request rate and concurrency, so that it cannot starve other clients or the controller. */
export class Limiter {
  private readonly thisSecond = new Map<string, number>();
  private readonly open = new Map<string, number>();
  private second = 0;

  constructor(
    private readonly limits: Limits,
    private readonly clock: Clock,
  ) {}

  count(address: string): void {
    const { requestsPerSecond = 1000 } = this.limits;
    const second = Math.floor(this.clock.now() / 1000);
    if (second !== this.second) this.thisSecond.clear();
    this.second = second;
    if (add(this.thisSecond, address, 1) <= requestsPerSecond) return;
    throw new HeadwayError('TooManyRequests', `more than ${requestsPerSecond} requests a second from ${address}`);
  }

  /** Returns the function that releases the slot. */
  acquire(client: string): () => void {
    const { openRequests = 500 } = this.limits;
    if ((this.open.get(client) ?? 0) >= openRequests) {
      throw new HeadwayError('TooManyRequests', `${openRequests} requests and streams are already open`);
    }
    add(this.open, client, 1);
    return () => add(this.open, client, -1);
  }
}

function add(counts: Map<string, number>, key: string, change: number): number {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
  return count;
}
