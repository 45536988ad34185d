import { sleep } from '@/controller/base/clock';
import type { PodContext } from './context';
import { Held } from './refusals';

/** A longer wait is shown on the step. */
const MAX_SLEEP_MS = 1000;

/** `resourceRateLimit`: a token bucket for the creation of pods. */
export class RateLimit {
  /** When the bucket will be full again. */
  private fullAtMs = 0;

  constructor(private readonly context: Pick<PodContext, 'config' | 'clock'>) {}

  async take(): Promise<void> {
    const { config, clock } = this.context;
    const { limit, burst } = config.resourceRateLimit ?? {};
    if (!limit) return;
    const nowMs = clock.now();
    const fullAtMs = Math.max(this.fullAtMs, nowMs) + 1000 / limit;
    const waitMs = fullAtMs - nowMs - ((burst || 1) * 1000) / limit;
    if (waitMs > MAX_SLEEP_MS) throw new Held('quota', `resourceRateLimit allows ${limit} new pods a second`);
    this.fullAtMs = fullAtMs;
    if (waitMs > 0) await sleep(clock, waitMs);
  }
}
