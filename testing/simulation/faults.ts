import { Random } from './random';

/** Each fault, with the highest chance that a scenario gives it at every opportunity. */
export const CONTROLLER_FAULTS = {
  crashBeforeWrite: 0.05,
  crashAfterWrite: 0.05,
  rejectedWrite: 0.4,
  lostReply: 0.2,
  delayedWrite: 0.05,
  failedRead: 0.2,
  staleCache: 0.5,
  brokenWatch: 0.1,
  failedEffect: 0.3,
  clockJump: 0.05,
} as const;

/** These may change how a run ends. */
export const OUTSIDE_FAULTS = {
  oversizedStatus: 0.01,
  twoLeaders: 0.03,
  vanishedStep: 0.15,
  lateResult: 0.2,
  lostResult: 0.1,
  unstoppableStep: 0.3,
} as const;

export type FaultName = keyof typeof CONTROLLER_FAULTS | keyof typeof OUTSIDE_FAULTS;
export type FaultRates = Partial<Record<FaultName, number>>;

export class Faults {
  readonly fired: FaultRates = {};
  readonly random: Random;
  private stopped = false;

  constructor(
    seed: number,
    private readonly rates: FaultRates,
  ) {
    this.random = new Random(seed, 'faults');
  }

  fires(name: FaultName): boolean {
    const rate = this.rates[name];
    if (this.stopped || !rate || !this.random.bool(rate)) return false;
    this.fired[name] = (this.fired[name] ?? 0) + 1;
    return true;
  }

  stop(): void {
    this.stopped = true;
  }
}
