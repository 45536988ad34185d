import { type CancelTimer, systemClock } from '@/controller/base/clock';
import type { Attempt, StepReport } from '@/controller/ports/runner';
import { sameData } from '@/lib/model/json';
import type { StepHold } from '@/lib/model/waits';

export type ReportUpdate = Partial<Omit<StepReport, 'attempt'>>;

export const NEVER_STARTED = { phase: 'Failed', message: 'stopped before it started' } as const;
/** Each report costs a durable write, which a step that is over this soon is spared. */
const BRIEF_MS = 50;
const NOTICEABLE_MS = 1000;

export type During = <T>(hold: StepHold, work: Promise<T>) => Promise<T>;

/** Keeps an attempt's report, and publishes it when it changes. */
export class Reporter {
  report: StepReport;
  private published: StepReport;
  private cancelPublish?: CancelTimer;

  constructor(
    attempt: Attempt,
    private publish: ((report: StepReport) => void) | undefined,
  ) {
    this.report = { attempt, phase: 'Pending', exists: false };
    this.published = this.report;
  }

  readonly hold = (hold: StepHold): void => this.update({ hold });

  /** Names the work as what the step waits for, if it takes long enough to be noticed. */
  readonly during: During = (hold, work) => {
    return work.finally(systemClock.after(NOTICEABLE_MS, () => this.hold(hold)));
  };

  /** For what can wait for the next report. */
  note(change: ReportUpdate): void {
    this.report = { ...this.report, ...change };
  }

  update(change: ReportUpdate): void {
    this.note(change);
    this.cancelPublish?.();
    this.cancelPublish = undefined;
    if (sameData(this.report, this.published)) return;
    this.published = this.report;
    this.publish?.(this.report);
  }

  /** Publishes what was noted, unless another report comes first. */
  publishSoon(): void {
    this.cancelPublish ??= systemClock.after(BRIEF_MS, () => this.update({}));
  }

  finish(change: ReportUpdate): void {
    this.update({ finishedMs: systemClock.now(), ...change, hold: undefined, ready: undefined });
  }

  silence(): void {
    this.publish = undefined;
  }
}
