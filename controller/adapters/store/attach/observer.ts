// Adds what the Workflow object lacks: the steps' latest progress, and the stuck-run diagnosis.

import { systemClock } from '@/controller/base/clock';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { diagnose, type Evidence, type PodEvidence } from '@/lib/model/doctor';
import { hasCode } from '@/lib/model/errors';
import { heldLocks } from '@/lib/model/from-argo/claims';
import { readStatus, readTimeMs } from '@/lib/model/from-argo/wire';
import { sameData } from '@/lib/model/json';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { RunNode } from '@/lib/model/node';
import { keyText, type Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import { parseProgress } from '@/lib/model/progress';
import type { Run } from '@/lib/model/run';
import { type LockRef, lockKey } from '@/lib/model/waits';
import type { KubeClient } from '../../kubernetes/client';
import type { WatchOptions } from '../../kubernetes/list-watch';
import { POD, type Pod, TASK_RESULT, type TaskResult } from '../../kubernetes/pod-kinds';
import { StepObjects } from './step-objects';

interface ResultSummary {
  readonly isIncomplete: boolean;
  readonly progress: RunNode['progress'];
}

export interface ObserverOptions extends WatchOptions {
  readonly graceMs: number;
  /** `annotate` may now give something else for this run. */
  readonly onChange: (runKey: string) => void;
}

export class Observer {
  private readonly pods: StepObjects<Pod, PodEvidence>;
  private readonly results: StepObjects<TaskResult, ResultSummary>;
  private readonly watched = new Map<string, Pick<Evidence, 'watchedSinceMs' | 'changedMs'>>();
  private readonly holders = new Map<string, { name: string; hasEnded: boolean; lockKeys: string[] }>();

  constructor(
    client: KubeClient,
    private readonly options: ObserverOptions,
  ) {
    const { namespace, log, onChange } = options;
    this.pods = new StepObjects(client, POD, {
      namespace,
      log,
      nodeIdOf: ({ metadata }) => metadata.annotations?.[ANNOTATION.nodeId],
      summarize: podEvidence,
      onRemoval: (runKey) => this.noteChange(runKey),
    });
    this.results = new StepObjects(client, TASK_RESULT, {
      namespace,
      log,
      nodeIdOf: ({ metadata }) => metadata.name,
      summarize: summarizeResult,
      onChange,
    });
  }

  async start(): Promise<void> {
    await this.pods.watch.start();
    await this.results.watch.start().catch((error) => {
      if (!hasCode(error, 'Forbidden', 'NotFound')) throw error;
      this.options.log.info({}, 'WorkflowTaskResults cannot be read, so progress shows when Argo has stored it');
    });
  }

  async stop(): Promise<void> {
    await Promise.all([this.pods.watch.stop(), this.results.watch.stop()]);
  }

  noteVersion({ metadata, status }: Stored<ArgoWorkflow>): void {
    const key = keyText(metadata);
    this.noteChange(key);
    if (!this.watched.has(key)) this.watched.set(key, { watchedSinceMs: systemClock.now(), changedMs: 0 });
    const wire = readStatus(status);
    const lockKeys = [...heldLocks(metadata.name, wire).values()].flat().map(lockKey);
    if (lockKeys.length === 0) this.holders.delete(key);
    else this.holders.set(key, { name: metadata.name, hasEnded: hasEnded(wire.phase || 'Pending'), lockKeys });
  }

  forget(runKey: string): void {
    this.watched.delete(runKey);
    this.holders.delete(runKey);
  }

  /** The same value if there is nothing new to add. */
  annotate(run: Run): Run {
    const key = keyText(run.metadata);
    const results = this.results.of(key);
    const advanced = run.nodes.pick(run.nodes.group('open')).flatMap((node) => {
      const progress = node.phase === 'Running' ? results.get(node.id)?.progress : undefined;
      return progress && !sameData(progress, node.progress) ? [{ ...node, progress }] : [];
    });
    const nodes = advanced.length > 0 ? run.nodes.apply(advanced) : run.nodes;
    const stuck = diagnose(run, this.evidenceOf(key));
    const status = sameData(stuck, run.status.stuck) ? run.status : { ...run.status, stuck };
    return nodes === run.nodes && status === run.status ? run : { ...run, nodes, status };
  }

  private noteChange(runKey: string): void {
    const times = this.watched.get(runKey);
    if (times) this.watched.set(runKey, { ...times, changedMs: systemClock.now() });
  }

  private evidenceOf(runKey: string): Evidence {
    const nowMs = systemClock.now();
    const incomplete = [...this.results.of(runKey)].filter(([, result]) => result.isIncomplete);
    return {
      ...(this.watched.get(runKey) ?? { watchedSinceMs: nowMs, changedMs: nowMs }),
      nowMs,
      graceMs: this.options.graceMs,
      pods: this.pods.of(runKey),
      incompleteResults: new Set(incomplete.map(([nodeId]) => nodeId)),
      finishedHolder: (lock) => this.finishedHolder(lock),
    };
  }

  private finishedHolder(lock: LockRef): string | undefined {
    const holders = [...this.holders.values()].filter(({ lockKeys }) => lockKeys.includes(lockKey(lock)));
    return holders.every((holder) => holder.hasEnded) ? holders[0]?.name : undefined;
  }
}

function podEvidence({ spec, status }: Pod, earlier?: PodEvidence): PodEvidence {
  const graceMs = (spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * 1000;
  if (status?.phase !== 'Succeeded' && status?.phase !== 'Failed') return { graceMs };
  const endsMs = status.containerStatuses?.flatMap(({ state }) => readTimeMs(state?.terminated?.finishedAt) ?? []);
  return { graceMs, endedMs: endsMs?.length ? Math.max(...endsMs) : (earlier?.endedMs ?? systemClock.now()) };
}

function summarizeResult({ metadata, progress: text }: TaskResult, earlier: ResultSummary | undefined): ResultSummary {
  const reported = typeof text === 'string' ? parseProgress(text) : undefined;
  const isAsBefore = reported?.done === earlier?.progress?.done && reported?.total === earlier?.progress?.total;
  return {
    isIncomplete: metadata.labels?.[LABEL.reportOutputsCompleted] === 'false',
    progress: isAsBefore ? earlier?.progress : reported && { ...reported, atMs: systemClock.now() },
  };
}
