import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { sleep, systemClock } from '@/controller/base/clock';
import type { ContainerReport } from '@/controller/ports/runner';
import type { StepHold } from '@/lib/model/waits';
import { describeFault, errorCodeOf, unlessMissing } from '../../executor/files';
import { pauseIfAsked } from './debug-pause';
import { launchTurn } from './launch-turns';
import { MAIN, type PlannedContainer } from './plan';
import { NEVER_STARTED } from './reporter';
import { exitMessage, type StepVerdict } from './runtimes/runtime';
import { type Exit, Supervised } from './supervisor/supervised';
import type { Workspace } from './workspace';

const EXPLAINED_OUTPUT_BYTES = 2048;
const SIGTERM_EXIT_CODE = 143;

export interface Retries {
  readonly limit: number;
  readonly delayMs: number;
}

export interface MemberOutcome extends StepVerdict {
  /** Missing if the command never ran, or its end is not known. */
  readonly exitCode?: number;
  /** We ended it, or never started it because the step was ending. */
  readonly stopped?: boolean;
  readonly finishedMs: number;
}

/** One container of an attempt. Running it again after a restart adopts what its journals show, and repeats nothing. */
export class Member {
  report: ContainerReport = { phase: 'Pending' };
  outcome?: MemberOutcome;
  pause?: StepHold;
  private readonly stopping = new AbortController();
  private supervised?: Supervised;

  constructor(
    readonly container: PlannedContainer,
    private readonly workspace: Workspace,
    private readonly onChange: () => void,
  ) {}

  look(): void {
    this.supervised?.look();
  }

  stop(): void {
    this.stopping.abort('stopped');
    this.supervised?.stop();
  }

  detach(): void {
    this.stopping.abort('detached');
    this.supervised?.detach();
  }

  /** Never rejects: a fault of ours is an outcome too. */
  async run(retries: Retries = { limit: 0, delayMs: 0 }): Promise<MemberOutcome> {
    try {
      if (!this.hasJournal(0)) await this.pauseAt('before');
      let outcome = await this.runRound(0);
      for (let round = 1; round <= retries.limit && outcome.phase === 'Failed' && !outcome.stopped; round++) {
        if (!this.hasJournal(round))
          await sleep(systemClock, retries.delayMs, this.stopping.signal).catch(() => undefined);
        outcome = await this.runRound(round);
      }
      await this.pauseAt('after');
      return this.end(outcome);
    } catch (error) {
      const message = errorCodeOf(error) === 'E2BIG' ? 'its arguments or variables are too long' : describeFault(error);
      return this.end({ phase: 'Error', message, finishedMs: systemClock.now() });
    }
  }

  end(outcome: MemberOutcome): MemberOutcome {
    const { phase, message, finishedMs } = outcome;
    this.outcome = outcome;
    this.report = { ...this.report, phase, message, finishedMs };
    this.onChange();
    return outcome;
  }

  private pauseAt(moment: 'before' | 'after'): Promise<void> {
    return pauseIfAsked(this.workspace, this.container, moment, this.stopping.signal, (hold) => {
      this.pause = hold;
      this.onChange();
    });
  }

  private hasJournal(round: number): boolean {
    return existsSync(this.workspace.folder.journal(this.container.name, round));
  }

  private async runRound(round: number): Promise<MemberOutcome> {
    const { folder, plan, runtime } = this.workspace;
    const { name } = this.container;
    const { signal } = this.stopping;
    const supervised = new Supervised({
      journal: folder.journal(name, round),
      graceMs: plan.graceMs,
      signal: runtime.signal?.bind(runtime, folder, name),
    });
    if (!this.hasJournal(round)) {
      await launchTurn();
      const command = signal.aborted
        ? undefined
        : await runtime.command(await this.workspace.unitOf(this.container), round);
      if (!command || signal.aborted) return { ...NEVER_STARTED, stopped: true, finishedMs: systemClock.now() };
      supervised.launch(command, {
        log: folder.log(name),
        stdout: name === MAIN ? this.workspace.stdoutFile : undefined,
      });
    }
    this.supervised = supervised;
    if (signal.reason === 'stopped') supervised.stop();
    if (signal.reason === 'detached') supervised.detach();
    this.report = { phase: 'Running', startedMs: this.report.startedMs ?? supervised.startedMs };
    this.onChange();
    return this.judge(await supervised.ended());
  }

  private async judge({ code, stopped, stdoutLost, finishedMs }: Exit): Promise<MemberOutcome> {
    const exitCode = code ?? (stopped ? SIGTERM_EXIT_CODE : undefined);
    const facts = { exitCode, stopped, finishedMs };
    if (exitCode === undefined) {
      return {
        ...facts,
        phase: 'Error',
        message: 'the step vanished: it was killed from outside, or the machine restarted',
      };
    }
    if (exitCode === 0) {
      return stdoutLost
        ? { ...facts, phase: 'Error', message: 'its result could not be written; is the disk full?' }
        : { ...facts, phase: 'Succeeded' };
    }
    const { workspace, container } = this;
    const explained = await workspace.runtime.explain(workspace, container, {
      exitCode,
      output: await this.outputStart(),
    });
    return { ...facts, ...(explained ?? { phase: 'Failed', message: exitMessage(exitCode) }) };
  }

  private async outputStart(): Promise<string> {
    const log = await open(this.workspace.folder.log(this.container.name)).catch(unlessMissing);
    if (!log) return '';
    try {
      const { buffer, bytesRead } = await log.read(Buffer.alloc(EXPLAINED_OUTPUT_BYTES));
      return buffer.toString('utf8', 0, bytesRead);
    } finally {
      await log.close();
    }
  }
}
