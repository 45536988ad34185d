// Where simulated steps run. It outlives every controller, as a cluster or a laptop does.

import type { Clock } from '@/controller/base/clock';
import {
  type Attempt,
  attemptKey,
  type RunId,
  type Runner,
  type Step,
  type StepReport,
} from '@/controller/ports/runner';
import { Emitter } from '@/lib/base/emitter';
import { HeadwayError } from '@/lib/model/errors';
import { hasEnded } from '@/lib/model/phases';
import { type Link, latency } from './connection';
import type { Faults } from './faults';
import { Random } from './random';

/** A real runner gives up on a result that does not come. */
const RESULT_TIMEOUT_MS = 30_000;

type PartialReport = Partial<Omit<StepReport, 'attempt'>>;

export interface Process {
  readonly step: Step;
  report: StepReport;
  /** Its machine is cut off: it sends no more reports. */
  unreachable?: boolean;
}

export interface MachineObserver {
  created(step: Step, isSecond: boolean): void;
  released(attempt: Attempt): void;
}

export class Machine {
  /** By attempt, until it is released. */
  readonly processes = new Map<string, Process>();
  private readonly everCreated = new Set<string>();
  private readonly reports = new Emitter<StepReport>();

  constructor(
    private readonly seed: number,
    private readonly clock: Clock,
    private readonly faults: Faults,
    private readonly observer: MachineObserver,
  ) {}

  get createdCount(): number {
    return this.everCreated.size;
  }

  /** The runner of one controller process. Like an informer, it sees every step, whoever started it. */
  runnerFor(link: Link): Runner {
    const call = async (request: () => void): Promise<void> => {
      await latency(link);
      if (link.faults.fires('failedEffect')) throw new HeadwayError('Unavailable', 'the request timed out');
      request();
      await latency(link);
    };
    return {
      start: (step) => call(() => this.start(step)),
      stop: (attempt) => call(() => this.stop(attempt)),
      release: (attempt) => call(() => this.release(attempt)),
      finishRun: ({ metadata, status }) => call(() => this.clear(metadata.uid, status.epoch)),
      forgetRun: ({ uid }) => call(() => this.clear(uid, Number.POSITIVE_INFINITY)),
      unfinishedRuns: async (kind): Promise<RunId[]> =>
        [...this.processes.values()].flatMap(({ step }) => (step.owner?.kind === kind ? step.attempt.run : [])),
      onReport: (listener) => this.reports.subscribe((report) => void link.clock.after(5, () => listener(report))),
      close: async () => {},
    };
  }

  private start(step: Step): void {
    const key = attemptKey(step.attempt);
    const known = this.processes.get(key);
    if (known || step.mustExist) {
      this.reports.emit(
        known?.report ?? { attempt: step.attempt, phase: 'Error', exists: false, message: 'pod deleted' },
      );
      return;
    }
    this.observer.created(step, this.everCreated.has(key));
    this.everCreated.add(key);
    const process: Process = { step, report: { attempt: step.attempt, phase: 'Pending', exists: true } };
    this.processes.set(key, process);
    this.reports.emit(process.report);
    this.script(process);
  }

  /** What a step does follows from the seed and its name alone, so that it does the same with and without faults. */
  private script(process: Process): void {
    const { attempt, nodeName, template } = process.step;
    const random = new Random(this.seed, `${nodeName}/${attempt.epoch}`);
    const startMs = random.between(0, 300);
    const endMs = startMs + random.between(1, 3000);
    const fails = random.bool(0.2);
    const at = (delayMs: number, update: PartialReport): void =>
      void this.clock.after(delayMs, () => this.advance(process, update));
    at(startMs, { phase: 'Running', ready: true, ip: `10.0.0.${this.everCreated.size}` });
    at((startMs + endMs) / 2, { progress: { done: 1, total: 2 } });
    if (this.faults.fires('vanishedStep')) at(random.between(0, endMs), { phase: 'Error', message: 'pod deleted' });
    if (template.daemon && !fails) return;
    if (this.faults.fires('lostResult')) {
      at(endMs + RESULT_TIMEOUT_MS, { phase: 'Error', message: 'its result never came' });
      return;
    }
    const parameters = template.outputs?.parameters?.map(({ name, globalName }) => ({ name, globalName, value: 'x' }));
    const outputs = { exitCode: fails ? '1' : '0', parameters, result: JSON.stringify(random.list(0, 3, (i) => i)) };
    const phase = fails ? random.pick(['Failed', 'Failed', 'Error'] as const) : 'Succeeded';
    at(endMs + (this.faults.fires('lateResult') ? random.between(1000, 20_000) : 0), { phase, outputs });
  }

  private stop(attempt: Attempt): void {
    const process = this.processes.get(attemptKey(attempt));
    if (!process || hasEnded(process.report.phase)) {
      this.reports.emit(process?.report ?? { attempt, phase: 'Failed', exists: false });
      return;
    }
    process.unreachable ||= this.faults.fires('unstoppableStep');
    const update: PartialReport = { phase: 'Failed', outputs: { exitCode: '143' } };
    this.clock.after(this.faults.random.between(1, 500), () => this.advance(process, update));
  }

  private release(attempt: Attempt): void {
    if (this.processes.delete(attemptKey(attempt))) this.observer.released(attempt);
  }

  private clear(uid: string, upToEpoch: number): void {
    for (const { step } of this.processes.values()) {
      if (step.attempt.run.uid === uid && step.attempt.epoch <= upToEpoch) this.release(step.attempt);
    }
  }

  private advance(process: Process, update: PartialReport): void {
    const isThere = this.processes.get(attemptKey(process.step.attempt)) === process;
    if (!isThere || process.unreachable || hasEnded(process.report.phase)) return;
    process.report = { ...process.report, ...update };
    this.reports.emit(process.report);
  }
}
