import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { sameData } from '@/lib/model/json';
import type { Outputs } from '@/lib/model/template';
import type { StepHold } from '@/lib/model/waits';
import { describeFault, unlessMissing } from '../../executor/files';
import { withoutFinalNewline } from '../../executor/parameters';
import type { Log } from '../../loop/log';
import type { Unsubscribe } from '../../store/store';
import type { Step, StepReport } from '../runner';
import type { Slots } from '../slots';
import { Group, type GroupOutcome } from './group';
import { LogTimer } from './logs/times';
import { readProgress } from './progress';
import { LOOPBACK, untilReady } from './readiness';
import type { Runtimes } from './runtimes/choose';
import type { Runtime } from './runtimes/runtime';
import { watchFolder } from './waking';
import { warningsOf } from './warnings';
import { readPrepared, type Services, Workspace } from './workspace';

type Change = Partial<Omit<StepReport, 'attempt'>>;

export const NEVER_STARTED: Change = { phase: 'Failed', message: 'stopped before it started' };

export interface ExecutionServices extends Services {
  readonly runtime: Runtime;
  readonly runtimes: Runtimes;
  readonly slots: Slots;
  readonly log: Log;
  readonly onReport: (report: StepReport) => void;
  readonly onOutput: (step: Step) => void;
}

/** One attempt, from the queue to its final report. After a restart the same steps are taken again, and find their work done. */
export class Execution {
  report: StepReport;
  /** Resolves after the final report, or once it is detached. */
  readonly done: Promise<void>;
  /** Interrupts what it is busy with: first all up to the containers' end, then the saving of outputs. */
  private ending = new AbortController();
  private group?: Group;
  private detached = false;
  private readonly hold = (hold: StepHold): void => this.update({ hold });

  constructor(
    private readonly step: Step,
    private readonly services: ExecutionServices,
  ) {
    this.report = { attempt: step.attempt, phase: 'Pending', exists: false };
    this.done = this.carryOut()
      .catch(
        (error): Change =>
          this.ending.signal.reason === 'stopped' ? NEVER_STARTED : { phase: 'Error', message: describeFault(error) },
      )
      .then((last) => this.update({ finishedMs: Date.now(), ...last, hold: undefined, ready: undefined }));
  }

  stop(): void {
    this.ending.abort('stopped');
    for (const member of this.group?.members ?? []) member.stop();
  }

  detach(): void {
    this.detached = true;
    this.ending.abort('detached');
    for (const member of this.group?.members ?? []) member.detach();
  }

  private update(change: Change): void {
    const report = { ...this.report, ...change };
    if (this.detached || sameData(report, this.report)) return;
    this.report = report;
    this.services.onReport(report);
  }

  private async carryOut(): Promise<Change> {
    const { step, services } = this;
    const { slots } = services;
    const prepared = readPrepared(services.layout.attempt(step.attempt));
    if (!prepared && step.mustExist) return { phase: 'Error', message: 'the step vanished: its folder was removed' };
    if (prepared) this.report = { ...this.report, exists: true, runningMs: prepared.atMs };
    // A daemon holds no slot: the steps that it waits for would never get one.
    const needsSlot = !step.template.daemon;
    if (needsSlot && prepared) slots.seize();
    else if (needsSlot) await slots.take(step.attempt.run.uid, this.ending.signal, this.hold);
    try {
      const runtime = prepared ? await services.runtimes.get(prepared.runtime) : services.runtime;
      return await this.run(new Workspace(step, runtime, services), prepared !== undefined);
    } finally {
      if (needsSlot) slots.free();
    }
  }

  private async run(workspace: Workspace, adopted: boolean): Promise<Change> {
    const { runtime, plan } = workspace;
    const { signal } = this.ending;
    const group = new Group(workspace, () => this.followMembers(group, workspace));
    this.group = group;
    if (this.detached) return {};
    if (signal.aborted) this.stop();
    const facts = {
      runtime: runtime.kind,
      image: plan.mains[0]?.image,
      host: hostname(),
      warnings: warningsOf(workspace),
    };
    this.report = { ...this.report, ...facts, hold: undefined };
    if (!adopted) {
      signal.throwIfAborted();
      await runtime.open?.(workspace, this.hold, signal);
      await workspace.prepare(this.hold, signal);
      this.report = { ...this.report, exists: true, hold: undefined };
    }
    const unwatch = this.watch(group, workspace);
    const outcome = await group.run().finally(unwatch);
    if (this.detached) return {};
    this.ending.abort('ended');
    this.ending = new AbortController();
    return {
      ...(await this.conclude(outcome, group, workspace)),
      progress: readProgress(workspace.progressFile) ?? this.report.progress,
    };
  }

  private watch(group: Group, { folder, progressFile }: Workspace): Unsubscribe {
    const timer = new LogTimer(group.members.map(({ container }) => folder.log(container.name)));
    const unwatchFolder = watchFolder(folder.path, (name) => {
      if (!name?.endsWith('.log')) for (const member of group.members) member.look();
      if (name !== undefined && !name.endsWith('.log')) return;
      timer.touch();
      this.services.onOutput(this.step);
    });
    const followProgress = (): void => {
      const progress = readProgress(progressFile);
      if (progress) this.update({ progress });
    };
    const unwatchProgress = watchFolder(folder.shared, followProgress);
    if (this.report.runningMs !== undefined) followProgress();
    return () => {
      unwatchFolder();
      unwatchProgress();
      timer.close();
    };
  }

  private followMembers({ init, mains }: Group, workspace: Workspace): void {
    const { containerSet, daemon } = this.step.template;
    const containers =
      containerSet && Object.fromEntries(mains.map(({ container, report }) => [container.name, report]));
    const starts = this.report.phase === 'Pending' && mains.some(({ report }) => report.phase === 'Running');
    if (!starts) {
      const busy = init.find(({ report }) => report.phase === 'Running')?.container.name;
      return this.update({
        containers,
        ...(busy && { hold: { kind: 'inputs', detail: `init container ${busy} is running` } }),
      });
    }
    this.update({ containers, phase: 'Running', hold: undefined, runningMs: this.report.runningMs ?? Date.now() });
    if (daemon) void this.announceWhenReady(workspace);
  }

  private async announceWhenReady(workspace: Workspace): Promise<void> {
    const { runtime, plan } = workspace;
    const { signal } = this.ending;
    const notReady = (detail: string): void => {
      if (!signal.aborted) this.hold({ kind: 'readiness', detail });
    };
    try {
      for (const container of [...plan.mains, ...plan.sidecars].filter(({ readinessProbe }) => readinessProbe)) {
        notReady(`${container.name} has yet to pass its readiness probe`);
        const unit = await workspace.unitOf(container);
        await untilReady(runtime, unit, signal, (reason) =>
          notReady(`${container.name} fails its readiness probe: ${reason}`),
        );
      }
      const ip = (await runtime.address?.(workspace, signal)) ?? LOOPBACK;
      if (!signal.aborted) this.update({ ready: true, ip, hold: undefined });
    } catch (error) {
      notReady(describeFault(error));
    }
  }

  /** Outputs are collected from a step that failed too, but only a step that succeeded can fail for want of one. */
  private async conclude({ main, ...verdict }: GroupOutcome, group: Group, workspace: Workspace): Promise<Change> {
    const phase = verdict.phase === 'Succeeded' || verdict.phase === 'Failed' ? verdict.phase : 'Error';
    if (phase !== 'Succeeded' && main?.exitCode === undefined) return { ...verdict, phase };
    const collected = await workspace.collect(this.hold, this.ending.signal);
    const stdoutFile = group.mains.find((member) => member.stdoutFile)?.stdoutFile;
    const stdout = stdoutFile && (await readFile(stdoutFile, 'utf8').catch(unlessMissing));
    const outputs: Outputs = {
      ...collected.outputs,
      ...(stdout !== undefined && { result: withoutFinalNewline(stdout) }),
      ...(main?.exitCode !== undefined && { exitCode: String(main.exitCode) }),
    };
    const incomplete = phase === 'Succeeded' && collected.problems.length > 0;
    return {
      ...verdict,
      phase,
      outputs,
      ...(incomplete && { phase: 'Error', message: collected.problems.join('; ') }),
    };
  }
}
