import { hostname } from 'node:os';
import type { Log } from '@/controller/base/log';
import type { Step, StepReport } from '@/controller/ports/runner';
import type { Unsubscribe } from '@/lib/base/emitter';
import { describeFault } from '../../executor/files';
import type { Slots } from '../slots';
import { conclude } from './conclusion';
import { Group } from './group';
import type { PathLocks } from './host-paths/locks';
import { LogTimer } from './logs/times';
import { readProgress } from './progress';
import { untilServing } from './readiness';
import { NEVER_STARTED, Reporter, type ReportUpdate } from './reporter';
import type { Runtimes } from './runtimes/choose';
import type { RuntimeConsent } from './runtimes/consent';
import { watchFolder } from './waking';
import { warningsOf } from './warnings';
import { readPrepared, type Services, Workspace } from './workspace';

export interface ExecutionServices extends Services {
  readonly consent: RuntimeConsent;
  readonly runtimes: Runtimes;
  readonly slots: Slots;
  readonly pathLocks: PathLocks;
  readonly log: Log;
  readonly onReport: (report: StepReport) => void;
  readonly onOutput: (step: Step) => void;
}

/** One attempt, from the queue to its final report. After a restart it goes the same way, and finds the work done. */
export class Execution {
  readonly reporter: Reporter;
  /** Resolves after the final report, or once it is detached. */
  readonly done: Promise<void>;
  /** Interrupts what it is busy with: first all up to the containers' end, then the saving of outputs. */
  private ending = new AbortController();
  private group?: Group;
  private hasSlot = false;
  private detached = false;

  constructor(
    private readonly step: Step,
    private readonly services: ExecutionServices,
  ) {
    this.reporter = new Reporter(step.attempt, services.onReport);
    const fault = (error: unknown): ReportUpdate =>
      this.ending.signal.reason === 'stopped' ? NEVER_STARTED : { phase: 'Error', message: describeFault(error) };
    this.done = this.carryOut()
      .catch(fault)
      .then((last) => this.reporter.finish(last));
  }

  stop(): void {
    this.ending.abort('stopped');
    for (const member of this.group?.members ?? []) member.stop();
  }

  detach(): void {
    this.detached = true;
    this.reporter.silence();
    this.ending.abort('detached');
    for (const member of this.group?.members ?? []) member.detach();
  }

  private async carryOut(): Promise<ReportUpdate> {
    const { step, services, reporter } = this;
    const prepared = readPrepared(services.layout.attempt(step.attempt));
    if (!prepared && step.mustExist) return { phase: 'Error', message: 'the step vanished: its folder was removed' };
    if (prepared) reporter.note({ exists: true });
    try {
      if (prepared) this.seizeSlot();
      else await this.awaitAdmission();
      const runtime = await services.runtimes.get((prepared ?? services.consent.status).runtime);
      const workspace = new Workspace(step, runtime, services);
      const paths = workspace.hostPaths?.all ?? [];
      if (prepared) services.pathLocks.seize(step, paths);
      else await this.lockPaths(paths);
      const image = workspace.plan.mains[0]?.image;
      reporter.note({
        runtime: runtime.kind,
        image,
        host: hostname(),
        warnings: warningsOf(workspace),
        hold: undefined,
      });
      try {
        if (!prepared) await this.prepare(workspace);
        return this.detached ? {} : await this.run(workspace);
      } finally {
        // An adopted step may have ended long ago. Its journals say when.
        if (!prepared) workspace.hostPaths?.markEnded();
        if (!this.detached) services.pathLocks.markEnded(workspace.folder);
      }
    } finally {
      this.freeSlot();
    }
  }

  /** A step that waits for consent holds no slot, and consent may be withdrawn while it waits for one. */
  private async awaitAdmission(): Promise<void> {
    const { consent } = this.services;
    do {
      this.freeSlot();
      await consent.wait(this.step, this.ending.signal, this.reporter.hold);
      await this.takeSlot();
    } while (!consent.allows(this.step));
  }

  /** A daemon holds no slot: the steps that it waits for would never get one. */
  private async takeSlot(): Promise<void> {
    if (this.step.template.daemon) return;
    await this.services.slots.take(this.step.attempt.run.uid, this.ending.signal, this.reporter.hold);
    this.hasSlot = true;
  }

  private seizeSlot(): void {
    this.hasSlot = !this.step.template.daemon;
    if (this.hasSlot) this.services.slots.seize();
  }

  private freeSlot(): void {
    if (this.hasSlot) this.services.slots.free();
    this.hasSlot = false;
  }

  /** A step gives up its slot while it waits for paths, since their holder may need one. */
  private async lockPaths(paths: readonly string[]): Promise<void> {
    const { pathLocks } = this.services;
    if (pathLocks.tryAcquire(this.step, paths)) return;
    this.freeSlot();
    await pathLocks.acquire(this.step, paths, this.ending.signal, this.reporter.hold);
    await this.takeSlot();
  }

  private async prepare(workspace: Workspace): Promise<void> {
    const { signal } = this.ending;
    signal.throwIfAborted();
    workspace.warnings = (await workspace.runtime.open?.(workspace, this.reporter.hold, signal)) ?? [];
    await workspace.prepare(this.reporter.during, signal);
    this.reporter.note({ exists: true, hold: undefined, warnings: warningsOf(workspace) });
  }

  private async run(workspace: Workspace): Promise<ReportUpdate> {
    const group = new Group(workspace, () => this.followMembers(group, workspace));
    this.group = group;
    if (this.ending.signal.aborted) this.stop();
    const unwatch = this.watch(group, workspace);
    const outcome = await group.run().finally(unwatch);
    if (this.detached) return {};
    this.ending.abort('ended');
    this.ending = new AbortController();
    return conclude(workspace, outcome, this.reporter.during, this.ending.signal);
  }

  private watch({ members }: Group, { folder, progressFile }: Workspace): Unsubscribe {
    const timer = new LogTimer(members.map(({ container }) => folder.log(container.name)));
    const unwatchFolder = watchFolder(folder.path, (name) => {
      if (name === undefined || name.endsWith('.journal')) for (const member of members) member.look();
      if (name === undefined || name.endsWith('.log')) {
        timer.touch();
        this.services.onOutput(this.step);
      }
    });
    const unwatchProgress = watchFolder(folder.shared, () => {
      const progress = readProgress(progressFile);
      if (progress) this.reporter.update({ progress });
    });
    this.reporter.note({ progress: readProgress(progressFile) });
    return () => {
      unwatchFolder();
      unwatchProgress();
      timer.close();
    };
  }

  private followMembers(group: Group, workspace: Workspace): void {
    const { reporter } = this;
    const { containerSet, daemon } = this.step.template;
    const { runningMs, initializing, pause, setReports, sidecarFaults } = group.state();
    if (containerSet) reporter.note({ containers: setReports });
    // Main may be waiting for that sidecar, so it is told now, not when main ends.
    if (sidecarFaults.length > 0) reporter.note({ warnings: [...warningsOf(workspace), ...sidecarFaults] });
    if (initializing) reporter.note({ hold: { kind: 'inputs', detail: `init container ${initializing} is running` } });
    const starts = runningMs !== undefined && reporter.report.phase === 'Pending';
    if (starts) reporter.note({ phase: 'Running', hold: undefined, runningMs });
    if (pause || reporter.report.hold?.kind === 'debug') reporter.note({ hold: pause });
    reporter.publishSoon();
    if (starts && daemon) void this.announceWhenServing(workspace);
  }

  private async announceWhenServing(workspace: Workspace): Promise<void> {
    const { signal } = this.ending;
    const notReady = (detail: string): void => {
      if (!signal.aborted) this.reporter.hold({ kind: 'readiness', detail });
    };
    try {
      const ip = await untilServing(workspace, signal, notReady);
      if (!signal.aborted) this.reporter.update({ ready: true, ip, hold: undefined });
    } catch (error) {
      notReady(describeFault(error));
    }
  }
}
