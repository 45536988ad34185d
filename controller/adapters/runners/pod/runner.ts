// Runs steps as pods. Calls only note what is wanted; bounded queues behind them talk to the API server.

import { sleep } from '@/controller/base/clock';
import type { Attempt, RunId, Runner, Step, StepReport } from '@/controller/ports/runner';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import type { ObjectMeta } from '@/lib/model/objects';
import { type Run, specOf } from '@/lib/model/run';
import type { Selection } from '../../kubernetes/client';
import { POD } from '../../kubernetes/pod-kinds';
import { ArtifactJobs } from './artifact-gc';
import { trimPod } from './assess/container-facts';
import { Attempts, type Tracked } from './attempts';
import { PodCollector } from './collector';
import type { PodContext } from './context';
import { HelperUser } from './helper-user';
import { attemptOf, ownerKindOf, POD_LABEL, resultKeyOf, runOf, WORKFLOW_OWNER } from './identity';
import { LaunchQueue } from './launch-queue';
import { Launcher } from './launcher';
import { type Disposal, isFinal } from './lifecycle';
import { deleteResults } from './pod-calls';
import { collectionDelayMs, collectionNote } from './pod-gc';
import { holdAfter } from './refusals';
import { deleteRunObjects } from './run-objects';

/** Up to this many are deleted by name. For labels alone, the API server reads every result in the namespace. */
const FEW_RESULTS = 10;
const RELEASE_POLL_MS = 20;
/** A caller that is kept longer gets an error and calls again, and meanwhile can do other work. */
const RELEASE_TIMEOUT_MS = 5000;

/** Resolves once it knows every pod that is under way. For one leader at a time. */
export async function createPodRunner(context: PodContext): Promise<Runner> {
  const runner = new PodRunner(context);
  try {
    await runner.open();
  } catch (error) {
    await runner.close();
    throw error;
  }
  return runner;
}

class PodRunner implements Runner {
  private readonly reports = new Emitter<StepReport>();
  private readonly collector: PodCollector;
  private readonly artifactJobs: ArtifactJobs;
  private readonly attempts: Attempts;
  private readonly launcher: Launcher;
  private readonly launches: LaunchQueue;

  constructor(private readonly context: PodContext) {
    this.collector = new PodCollector(context);
    const helperUser = new HelperUser(context);
    this.artifactJobs = new ArtifactJobs(context, helperUser);
    this.attempts = new Attempts(context, this.collector, (report) => {
      this.reports.emit(report);
    });
    this.launcher = new Launcher(context, this.artifactJobs, helperUser);
    this.launches = new LaunchQueue(context.clock);
  }

  async open(): Promise<void> {
    await this.attempts.start();
    await this.collector.start();
    await this.artifactJobs.start();
  }

  async start(step: Step): Promise<void> {
    const tracked = this.attempts.track(step.attempt, step.mustExist);
    const wasQueued = tracked.state.launch.step !== undefined;
    this.attempts.apply(tracked, { type: 'start', step });
    if (tracked.state.launch.step && !wasQueued) this.launches.add(step.attempt.run.uid, () => this.launch(tracked));
    this.attempts.review(tracked, true);
  }

  async stop(attempt: Attempt): Promise<void> {
    const tracked = this.attempts.track(attempt);
    this.attempts.apply(tracked, { type: 'stop' });
    this.attempts.review(tracked, isFinal(tracked.state));
  }

  async release(attempt: Attempt): Promise<void> {
    this.attempts.release(this.attempts.track(attempt), 'keep');
  }

  /** The results go last: as long as there is one, a restarted controller comes back to this run. */
  async finishRun(run: Run): Promise<void> {
    const { namespace, name, uid } = run.metadata;
    const id = { namespace, name, uid };
    await this.releaseRun(id, 'keep');
    await this.collectPods(run);
    await deleteRunObjects(this.context.client, run);
    await this.artifactJobs.finish(run);
    await this.deleteResultsOf(id);
  }

  /** What has been released is deleted by Kubernetes, along with its owner. */
  async forgetRun(run: RunId): Promise<void> {
    await this.releaseRun(run, 'delete');
    await this.artifactJobs.forget(run);
    await this.deleteResultsOf(run);
  }

  async unfinishedRuns(ownerKind = WORKFLOW_OWNER.kind): Promise<RunId[]> {
    const awaited = ownerKind === WORKFLOW_OWNER.kind ? this.artifactJobs.awaitedRuns() : [];
    const runs = new Map(awaited.map((run) => [run.uid, run]));
    for (const { metadata } of [...this.attempts.pods.all(), ...this.attempts.results.all()]) {
      const run = ownerKindOf(metadata) === ownerKind && runOf(metadata);
      if (run) runs.set(run.uid, run);
    }
    return [...runs.values()];
  }

  onReport(listener: (report: StepReport) => void): Unsubscribe {
    return this.reports.subscribe(listener);
  }

  async close(): Promise<void> {
    this.reports.clear();
    await Promise.all([this.launches.close(), this.attempts.stop(), this.collector.stop()]);
  }

  /** False if it is to be tried again. */
  private async launch(tracked: Tracked): Promise<boolean> {
    const { attempts, launcher } = this;
    const { step } = tracked.state.launch;
    if (!step) return true;
    try {
      const prepared = await launcher.prepare(step);
      if (!tracked.state.launch.step) return true;
      attempts.apply(tracked, { type: 'creating' });
      await this.clearEarlierResult(tracked);
      attempts.show(tracked, trimPod(await launcher.create(step, prepared)));
      attempts.apply(tracked, { type: 'created' });
    } catch (error) {
      const unanswered = hasCode(error, 'Unavailable');
      attempts.apply(tracked, { type: 'launchFailed', hold: holdAfter(error), message: messageOf(error), unanswered });
    }
    attempts.review(tracked);
    return !tracked.state.launch.step;
  }

  private async clearEarlierResult({ attempt, state: { result } }: Tracked): Promise<void> {
    const key = resultKeyOf(attempt);
    if (result || !this.attempts.results.get(key)) return;
    await deleteResults(this.context.client, {
      namespace: key.namespace,
      fieldSelector: `metadata.name=${key.name}`,
      labelSelector: `${POD_LABEL.epoch}!=${attempt.epoch}`,
    });
  }

  private async releaseRun({ uid }: RunId, disposal: Disposal): Promise<void> {
    const { clock } = this.context;
    for (const { metadata } of this.attempts.pods.byIndex(uid)) {
      const attempt = attemptOf(metadata);
      if (attempt) this.attempts.track(attempt);
    }
    for (const tracked of this.attempts.ofRun(uid)) this.attempts.release(tracked, disposal);
    this.launcher.forget(uid);
    for (const untilMs = clock.now() + RELEASE_TIMEOUT_MS; this.attempts.hasAny(uid); ) {
      if (clock.now() > untilMs) throw new HeadwayError('Unavailable', "the run's pods are still being released");
      await sleep(clock, RELEASE_POLL_MS);
    }
  }

  private async collectPods(run: Run): Promise<void> {
    const { client, config } = this.context;
    const { podGC } = specOf(run);
    if (!podGC?.strategy?.startsWith('OnWorkflow')) return;
    const { namespace, name, uid } = run.metadata;
    const labelSelector = `${LABEL.workflow}=${name},!${POD_LABEL.collectAt}`;
    for (const pod of (await client.list(POD, { namespace, labelSelector })).items) {
      const note = collectionNote(podGC, pod.metadata.labels ?? {}, config);
      const delayMs = collectionDelayMs(note, 'Workflow', run.status.phase);
      if (delayMs !== undefined && runOf(pod.metadata)?.uid === uid) await this.collector.collect(pod, delayMs);
    }
  }

  private async deleteResultsOf({ namespace, name, uid }: RunId): Promise<void> {
    const known = this.attempts.results.byIndex(uid);
    const selectorOf = ({ labels }: ObjectMeta): string =>
      labels?.[POD_LABEL.runUid] ? `${POD_LABEL.runUid}=${uid}` : `${LABEL.workflow}=${name},!${POD_LABEL.runUid}`;
    const selections: Selection[] =
      known.length > FEW_RESULTS
        ? [...new Set(known.map(({ metadata }) => selectorOf(metadata)))].map((labelSelector) => ({ labelSelector }))
        : known.map(({ metadata }) => ({
            labelSelector: selectorOf(metadata),
            fieldSelector: `metadata.name=${metadata.name}`,
          }));
    for (const selection of selections) await deleteResults(this.context.client, { ...selection, namespace });
  }
}
