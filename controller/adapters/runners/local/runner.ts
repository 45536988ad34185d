import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '@/controller/base/clock';
import { inSlices, ownTurn } from '@/controller/base/slices';
import {
  type Attempt,
  attemptKey,
  type RunFiles,
  type RunId,
  type Runner,
  type Step,
  type StepReport,
} from '@/controller/ports/runner';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { eachOf } from '@/lib/base/work';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { describeFault } from '../../executor/files';
import { removeTree } from '../../executor/remove-tree';
import { Execution, type ExecutionServices } from './execution';
import { PathLocks } from './host-paths/locks';
import { restoreHostPaths } from './host-paths/paths';
import { type AttemptFolder, namesIn } from './layout';
import type { Activity } from './logs/source';
import { Leftovers, Orphan } from './orphan';
import { readPrepared } from './workspace';

const WORKFLOW = 'Workflow';
const CONCURRENT_RELEASES = 32;

type TrackedStep = Execution | Orphan;

interface OpenRun {
  /** By `attemptKey`, until they are released. */
  readonly attempts: Map<string, TrackedStep>;
  /** An earlier server had it open, so its folders may hold steps that this one has not heard of. */
  readonly inherited: boolean;
}

export class LocalRunner implements Runner, RunFiles, Activity {
  private readonly runs = new Map<string, OpenRun>();
  private readonly reports = new Emitter<StepReport>();
  /** Emits an attempt's key when it writes output or ends. */
  private readonly activity = new EventEmitter().setMaxListeners(0);
  private readonly services: ExecutionServices;

  constructor(services: Omit<ExecutionServices, 'pathLocks' | 'onReport' | 'onOutput'>) {
    const onOutput = ({ attempt }: Step): void => void this.activity.emit(attemptKey(attempt));
    const pathLocks = new PathLocks(services.layout);
    this.services = { ...services, pathLocks, onReport: this.publish, onOutput };
  }

  async start(step: Step): Promise<void> {
    const { attempt } = step;
    const known = this.tracked(attempt);
    if (known) return this.publish(known.reporter.report);
    try {
      this.open(attempt.run, step.owner?.kind).attempts.set(attemptKey(attempt), new Execution(step, this.services));
    } catch (error) {
      this.publish({
        attempt,
        phase: 'Error',
        exists: false,
        message: describeFault(error),
        finishedMs: systemClock.now(),
      });
    }
  }

  async stop(attempt: Attempt): Promise<void> {
    const known = this.tracked(attempt);
    if (known) return hasEnded(known.reporter.report.phase) ? this.publish(known.reporter.report) : known.stop();
    const leftovers = new Leftovers(this.services.layout.attempt(attempt), this.services.runtimes);
    this.open(attempt.run).attempts.set(attemptKey(attempt), new Orphan(attempt, leftovers, this.publish));
  }

  async release(attempt: Attempt): Promise<void> {
    const known = this.tracked(attempt);
    known?.stop();
    await known?.done;
    await this.clear(this.services.layout.attempt(attempt));
    this.runs.get(attempt.run.uid)?.attempts.delete(attemptKey(attempt));
    this.activity.emit(attemptKey(attempt));
  }

  async finishRun(run: Run): Promise<void> {
    const { layout, collector } = this.services;
    await this.endAll(run.metadata);
    // A memoization cache hands this run's artifacts to later runs.
    if ([...run.nodes.all()].some(({ memo }) => memo)) await collector.keep(run.metadata);
    await collector.collect(run.metadata, 'OnWorkflowCompletion');
    const { volumeClaimTemplates, volumeClaimGC } = specOf(run);
    const collect = run.status.phase === 'Succeeded' || volumeClaimGC?.strategy === 'OnWorkflowCompletion';
    if (volumeClaimTemplates && collect) await this.remove(layout.claims(run.metadata));
    this.closeRun(run.metadata);
  }

  async forgetRun(run: RunId): Promise<void> {
    await this.endDeleted(run);
    await this.remove(this.services.layout.claims(run));
    this.closeRun(run);
  }

  async deleteFiles(run: RunId): Promise<void> {
    await this.endDeleted(run);
    await this.services.collector.forget(run);
    await this.remove(this.services.layout.run(run));
  }

  async unfinishedRuns(ownerKind = WORKFLOW): Promise<RunId[]> {
    const { openRuns } = this.services.layout;
    return namesIn(openRuns).flatMap((name): RunId[] => {
      // An empty marker was being written when the server died, before any step of its run began.
      const marker = readFileSync(join(openRuns, name), 'utf8');
      if (!marker.endsWith('}')) return [];
      const { kind, ...run } = JSON.parse(marker);
      return kind === ownerKind ? [run] : [];
    });
  }

  onReport(listener: (report: StepReport) => void): Unsubscribe {
    return this.reports.subscribe(listener);
  }

  async close(): Promise<void> {
    this.reports.clear();
    const all = [...this.runs.values()].flatMap(({ attempts }) => [...attempts.values()]);
    for (const each of all) each.detach();
    await Promise.all(all.map(({ done }) => done));
  }

  isLive(attempt: Attempt): boolean {
    const known = this.tracked(attempt);
    return known ? !hasEnded(known.reporter.report.phase) : existsSync(this.services.layout.attempt(attempt).work);
  }

  onActivity(attempt: Attempt, listener: () => void): Unsubscribe {
    this.activity.on(attemptKey(attempt), listener);
    return () => this.activity.off(attemptKey(attempt), listener);
  }

  private readonly publish = (report: StepReport): void => {
    this.reports.emit(report);
    if (hasEnded(report.phase)) this.activity.emit(attemptKey(report.attempt));
  };

  private tracked(attempt: Attempt): TrackedStep | undefined {
    return this.runs.get(attempt.run.uid)?.attempts.get(attemptKey(attempt));
  }

  /** The marker is written before any step of the run, so a restarted server knows where to look. */
  private open({ namespace, name, uid }: RunId, kind = WORKFLOW): OpenRun {
    const known = this.runs.get(uid);
    if (known) return known;
    const { layout } = this.services;
    const marker = layout.openRun({ namespace, name, uid });
    const run: OpenRun = { attempts: new Map(), inherited: existsSync(marker) };
    mkdirSync(layout.openRuns, { recursive: true });
    if (!run.inherited || statSync(marker).size === 0)
      writeFileSync(marker, JSON.stringify({ kind, namespace, name, uid }));
    this.runs.set(uid, run);
    return run;
  }

  private closeRun(run: RunId): void {
    rmSync(this.services.layout.openRun(run), { force: true });
    this.runs.delete(run.uid);
  }

  private async endDeleted(run: RunId): Promise<void> {
    await this.endAll(run);
    await this.services.collector.collect(run, 'OnWorkflowCompletion');
    await this.services.collector.collect(run, 'OnWorkflowDeletion');
  }

  private async endAll(run: RunId): Promise<void> {
    const { layout, runtimes } = this.services;
    const open = this.runs.get(run.uid);
    // The latest first, so that a slot that comes free does not start one that is about to be stopped.
    const steps = [...(open?.attempts.values() ?? [])].reverse();
    await inSlices(eachOf(steps, (step) => step.stop()));
    const unreleasedSteps = steps.values();
    const releaseNext = async (): Promise<void> => {
      for (const { reporter } of unreleasedSteps) {
        await this.release(reporter.report.attempt);
        if (steps.length > CONCURRENT_RELEASES) await ownTurn();
      }
    };
    await Promise.all(Array.from({ length: Math.min(steps.length, CONCURRENT_RELEASES) }, releaseNext));
    if (!(open?.inherited ?? existsSync(layout.openRun(run)))) return;
    const unreleased = layout.attempts(run).filter(({ work }) => existsSync(work));
    await Promise.all(unreleased.map((folder) => new Leftovers(folder, runtimes).ended.then(() => this.clear(folder))));
  }

  private async clear(folder: AttemptFolder): Promise<void> {
    const kind = readPrepared(folder)?.runtime;
    const runtime = kind && (await this.services.runtimes.get(kind).catch(() => undefined));
    await runtime
      ?.close?.(folder)
      .catch((error) =>
        this.services.log.warn({ error: describeFault(error) }, "a step's containers could not be removed"),
      );
    await restoreHostPaths(folder).catch((error) =>
      this.services.log.warn({ error: describeFault(error) }, "a step's paths could not be restored"),
    );
    await this.remove(folder.work);
    this.services.pathLocks.release(folder);
  }

  /** A container may leave files that only root can remove. Asking again would not help, so that is only logged. */
  private async remove(path: string): Promise<void> {
    await removeTree(path).catch((error) =>
      this.services.log.warn({ path, error: describeFault(error) }, "a step's files could not be removed"),
    );
  }
}
