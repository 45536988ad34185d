import type { Attempt, StepReport } from '@/controller/ports/runner';
import { sameData } from '@/lib/model/json';
import type { StepHold } from '@/lib/model/waits';

export type Change = Partial<Omit<StepReport, 'attempt'>>;

export const NEVER_STARTED = { phase: 'Failed', message: 'stopped before it started' } as const;
/** Each report costs a durable write, which a step that is over this soon is spared. */
const BRIEF_MS = 50;
const NOTICEABLE_MS = 1000;

export type During = <T>(hold: StepHold, work: Promise<T>) => Promise<T>;

/** Keeps an attempt's report, and publishes it when it changes. */
export class Reporter {
  report: StepReport;
  private published: StepReport;
  private timer?: NodeJS.Timeout;

  constructor(
    attempt: Attempt,
    private publish: ((report: StepReport) => void) | undefined,
  ) {
    this.report = { attempt, phase: 'Pending', exists: false };
    this.published = this.report;
  }

  readonly hold = (hold: StepHold): void => this.update({ hold });

  /** Names the work as what the step waits for, if it takes long enough to be noticed. */
  readonly during: During = async (hold, work) => {
    const timer = setTimeout(this.hold, NOTICEABLE_MS, hold);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
    }
  };

  /** For what can wait for the next report. */
  note(change: Change): void {
    this.report = { ...this.report, ...change };
  }

  update(change: Change): void {
    this.note(change);
    clearTimeout(this.timer);
    this.timer = undefined;
    if (sameData(this.report, this.published)) return;
    this.published = this.report;
    this.publish?.(this.report);
  }

  /** Publishes what was noted, unless another report comes first. */
  publishSoon(): void {
    this.timer ??= setTimeout(() => this.update({}), BRIEF_MS);
  }

  finish(change: Change): void {
    this.update({ finishedMs: Date.now(), ...change, hold: undefined, ready: undefined });
  }

  silence(): void {
    this.publish = undefined;
  }
}
