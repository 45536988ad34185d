import type { Health } from '@/controller/api/http/middleware';
import type { Clock } from '@/controller/base/clock';
import type { PassRecord } from '@/controller/loop/loop';

/** Longer than any pass, and than a transient store error. */
const STALL_TIMEOUT_MS = 60_000;

/** Liveness and readiness, judged from a loop's passes. An idle loop is healthy. */
export class LoopHealth implements Health {
  private pendingSinceMs?: number;
  private failingSinceMs?: number;

  constructor(private readonly clock: Clock) {}

  /** Call on an event that must trigger a pass. */
  expectPass(): void {
    this.pendingSinceMs ??= this.clock.now();
  }

  record({ retryState }: PassRecord): void {
    this.pendingSinceMs = undefined;
    this.failingSinceMs = retryState && (this.failingSinceMs ?? this.clock.now());
  }

  /** A restart may help a loop that hangs, but not one whose store is failing. */
  async alive(): Promise<string | undefined> {
    return this.isOverdue(this.pendingSinceMs)
      ? 'the controller has work, and has finished no pass for a minute'
      : undefined;
  }

  async ready(): Promise<string | undefined> {
    return this.isOverdue(this.failingSinceMs)
      ? "all of the controller's passes have failed for a minute"
      : this.alive();
  }

  private isOverdue(sinceMs: number | undefined): boolean {
    return sinceMs !== undefined && this.clock.now() - sinceMs > STALL_TIMEOUT_MS;
  }
}
