import type { LockSnapshot } from '@/controller/ports/lock-database';

/**
 * Tells dead controllers from live ones. An old heartbeat is not enough: after an outage of the database all are old, and
 * a clock may be wrong. So we count the time for which we have seen it stand still, while we could have seen it move.
 */
export class Silences {
  private seen = new Map<string, { readonly beatMs?: number; readonly silentMs: number }>();
  private notedMs = 0;

  /** Of the time between two snapshots, no more than `maxGapMs` counts: we may have been the one that was away. */
  constructor(
    private readonly inactiveMs: number,
    private readonly maxGapMs: number,
  ) {}

  /** Gives the controllers that hold a lock, and are dead. */
  note({ rows, heartbeats }: LockSnapshot, nowMs: number): Set<string> {
    const gapMs = Math.max(0, Math.min(nowMs - this.notedMs, this.maxGapMs));
    const holders = [...new Set(rows.filter(({ held }) => held).map(({ controller }) => controller))];
    this.notedMs = nowMs;
    this.seen = new Map(
      holders.map((name) => {
        const [before, beatMs] = [this.seen.get(name), heartbeats.get(name)?.timeMs];
        return [name, { beatMs, silentMs: before && before.beatMs === beatMs ? before.silentMs + gapMs : 0 }];
      }),
    );
    return new Set(holders.filter((name) => (this.seen.get(name)?.silentMs ?? 0) >= this.inactiveMs));
  }

  reset(): void {
    this.seen.clear();
  }
}
