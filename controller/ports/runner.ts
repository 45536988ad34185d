import type { Unsubscribe } from '@/lib/base/emitter';
import type { ArtifactRepository } from '@/lib/model/artifact';
import type { Json } from '@/lib/model/json';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { NodeId, StepFacts } from '@/lib/model/node';
import type { ObjectKey, StringMap } from '@/lib/model/objects';
import type { NodePhase, RunPhase } from '@/lib/model/phases';
import type { Progress } from '@/lib/model/progress';
import type { Run } from '@/lib/model/run';
import type { Outputs, Template } from '@/lib/model/template';

export interface RunId extends ObjectKey {
  readonly uid: string;
}

export function runIdOf({ metadata: { namespace, name, uid } }: { readonly metadata: RunId }): RunId {
  return { namespace, name, uid };
}

/** A retry reuses node ids and pod names, so only all of this tells two attempts apart. */
export interface Attempt {
  readonly run: RunId;
  readonly nodeId: NodeId;
  readonly epoch: number;
  readonly podName: string;
}

export function attemptKey({ run, nodeId, epoch }: Attempt): string {
  return `${run.uid}/${nodeId}/${epoch}`;
}

/** Of a container's `outputs.result`. A runner may cut a longer one, but keeps more than this, so that the cut shows. */
export const MAX_RESULT_BYTES = 256 * 1024;

/** All that is needed to run a step. Its tags have been filled in, and nothing in it may be substituted again. */
export interface Step {
  readonly attempt: Attempt;
  readonly nodeName: string;
  /** A template of any type but steps, dag and suspend. Its inputs hold their values and locations. */
  readonly template: Template;
  /** The workflow's settings for pods, volumes and artifacts; no templates, hooks or arguments. */
  readonly workflow: WorkflowSpec;
  /** The run's artifact repository. Without it, the runner looks for the one that `workflow` asks for. */
  readonly repository?: ArtifactRepository;
  readonly workflowLabels: StringMap;
  /** It may run outside its image without the user's consent. */
  readonly runsAnywhere?: boolean;
  /** `workflow.*`, `pod.name` and `retries`, for texts that come from the controller's config, such as `keyFormat`. */
  readonly variables: Readonly<Record<string, Json>>;
  /** Somebody reads `outputs.result`. */
  readonly captureResult: boolean;
  readonly inExitHandler: boolean;
  /** For the step to read. It is the caller that stops it then. */
  readonly deadlineMs?: number;
  /** Hosts on which earlier attempts failed, when the retry strategy asks to avoid them. */
  readonly avoidHosts: readonly string[];
  /** It was seen before. If it is gone, report Error and do not create it again. */
  readonly mustExist: boolean;
  /** The kind of object that `attempt.run` is, if not a Workflow. It owns the pod; `template.metadata` labels it. */
  readonly owner?: { readonly apiVersion: string; readonly kind: string };
}

export interface ContainerReport {
  readonly phase: NodePhase;
  readonly message?: string;
  readonly startedMs?: number;
  readonly finishedMs?: number;
}

/**
 * Where an attempt stands: the whole of it, so a later report replaces an earlier one. A final phase means that
 * nothing of the step is alive and that its outputs are complete. A non-zero exit is Failed, with the message
 * `main: Error (exit code N)`; trouble of ours, a missing output or a vanished step is Error.
 */
export interface StepReport extends Omit<StepFacts, 'launchedMs' | 'graceSeconds' | 'placedMs' | 'seen'> {
  readonly attempt: Attempt;
  readonly phase: RunPhase;
  /** It exists outside this process: a pod was created, or a folder claimed. */
  readonly exists: boolean;
  /** Every container passes its readiness probe. */
  readonly ready?: boolean;
  readonly message?: string;
  readonly progress?: Progress;
  /** Parameters with their values, artifacts with their locations, `result` and `exitCode`. */
  readonly outputs?: Outputs;
  readonly finishedMs?: number;
  /** A container set's members, by name. */
  readonly containers?: Readonly<Record<string, ContainerReport>>;
}

/**
 * Runs steps, and knows nothing of what they are part of. Deadlines are the caller's business. Every method of the
 * ports in this file may be called again with the same arguments, also after a restart. One that rejects is called
 * again with backoff, so a permanent fault of a step must become a report instead.
 */
export interface StepRunner {
  /** Creates the step, or adopts it if it exists. Either way reports follow, up to a final one. */
  start(step: Step): Promise<void>;
  /** SIGTERM, then SIGKILL after the grace period. A final report follows, also for an attempt that never started. */
  stop(attempt: Attempt): Promise<void>;
  /** The attempt's result is stored, so its pod or work folder may go. Its logs stay. */
  release(attempt: Attempt): Promise<void>;
  onReport(listener: (report: StepReport) => void): Unsubscribe;
}

/** What a run holds while its object exists: processes, pods, volumes, and artifacts that await artifactGC. */
export interface RunResources {
  /** The run has ended, and that is stored: end whatever of it is alive, and collect what its spec says to collect. */
  finishRun(run: Run): Promise<void>;
  /** The run's object was deleted: end its steps and free its resources. Its `RunFiles` stay. */
  forgetRun(run: RunId): Promise<void>;
  /**
   * Runs for which something is alive or not yet released. After a restart, each is resumed, finished or forgotten.
   * Workflows, unless the `kind` of another owner is given.
   */
  unfinishedRuns(ownerKind?: string): Promise<RunId[]>;
}

/** The logs and artifacts that Headway stores for a run. They outlive its object while it is in the history. */
export interface RunFiles {
  /** For a run that has neither an object nor a place in the history. */
  deleteFiles(run: RunId): Promise<void>;
}

export interface Runner extends StepRunner, RunResources {
  /** Stops watching. Steps go on running. */
  close(): Promise<void>;
}
