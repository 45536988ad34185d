import type { Health } from '@/controller/api/http/gate';
import type { Clock } from '@/controller/base/clock';
import type { PassRecord } from '@/controller/loop/loop';

/** Longer than any pass takes, and than a store's passing fault lasts. */
const PATIENCE_MS = 60_000;

/** Tells from a loop's passes whether it is working. An idle loop is. */
export class Heartbeat implements Health {
  private owedSinceMs?: number;
  private failingSinceMs?: number;

  constructor(private readonly clock: Clock) {}

  /** Something has happened that a pass must follow. */
  expectPass(): void {
    this.owedSinceMs ??= this.clock.now();
  }

  record({ trouble }: PassRecord): void {
    this.owedSinceMs = undefined;
    this.failingSinceMs = trouble && (this.failingSinceMs ?? this.clock.now());
  }

  /** A restart may help a loop that hangs, but not one whose store is failing. */
  async alive(): Promise<string | undefined> {
    return this.isOverdue(this.owedSinceMs)
      ? 'the controller has work, and has finished no pass for a minute'
      : undefined;
  }

  async ready(): Promise<string | undefined> {
    return this.isOverdue(this.failingSinceMs)
      ? "all of the controller's passes have failed for a minute"
      : this.alive();
  }

  private isOverdue(sinceMs: number | undefined): boolean {
    return sinceMs !== undefined && this.clock.now() - sinceMs > PATIENCE_MS;
  }
}
