import type { JsonObject } from './json';
import type { Condition, ShutdownStrategy, WorkflowSpec } from './manifest';
import type { Ending, LockClaim, NodeId, RunNode, Runtime } from './node';
import type { StoredMeta } from './objects';
import type { RunPhase } from './phases';
import type { Outputs, Template } from './template';
import { toTimestamp } from './time';
import type { NodeTree } from './tree';
import type { Diagnosis, PastWait, Wait } from './waits';

/** The small part of a run that changes often. */
export interface RunStatus {
  readonly phase: RunPhase;
  readonly message?: string;
  /** Unset until a controller takes the run up. */
  readonly startedMs?: number;
  readonly finishedMs?: number;
  /** How long it had run before its last retry, which set `startedMs` anew. */
  readonly ranBeforeMs?: number;
  /** Rises whenever steps are made to run again, so that their attempts have other names. */
  readonly epoch: number;
  /** How many of those times were no retry, since the run was still under way. */
  readonly restarts?: number;
  /** Keeps a workflow argument that draws random numbers the same for the whole run. */
  readonly argumentSeed?: string;
  /** Outputs that have a `globalName`. */
  readonly outputs?: Outputs;
  /** Other than `Completed` and `PodRunning`, which are derived. */
  readonly conditions?: readonly Condition[];
  /** The run's own waits; its nodes have theirs. */
  readonly waits?: readonly Wait[];
  readonly pastWaits?: readonly PastWait[];
  readonly claim?: LockClaim;
  /** Why nothing new starts, exit handlers aside. */
  readonly halt?: ShutdownStrategy | 'Deadline' | 'Depth';
  readonly ending?: Ending;
  /** What its steps have run as. */
  readonly runtimes?: readonly Runtime[];
  /** In attach mode: why Argo will not move it on. It is worked out on reading, and never stored. */
  readonly stuck?: Diagnosis;
  /** Fields of Argo's status that Headway does not use, kept as they came. */
  readonly other?: JsonObject;
}

/** What the run took from other objects, so that editing them cannot change it. */
export interface Frozen {
  /** The spec merged with its `workflowTemplateRef` and the controller's defaults; absent if there are neither. */
  readonly spec?: WorkflowSpec;
  /** Keyed `namespaced/<resource>/<template>` or `cluster/<resource>/<template>`. */
  readonly templates?: Readonly<Record<string, Template>>;
}

/** A Workflow as Headway holds it: an immutable value, whose unchanged parts keep their identity. */
export interface Run {
  readonly metadata: StoredMeta;
  readonly spec: WorkflowSpec;
  readonly frozen: Frozen;
  readonly status: RunStatus;
  readonly nodes: NodeTree;
}

/** All of a run but its nodes, as plain data. */
export type RunHead = Omit<Run, 'nodes'>;

/** One change to a run. A store writes the listed nodes, and the parts of the head whose identity changed. */
export interface RunPatch {
  readonly before: Run;
  readonly after: Run;
  readonly changedIds: readonly NodeId[];
  /** Nodes of `before` that were taken out, or replaced under the same id. They are kept as earlier attempts. */
  readonly retired: readonly RunNode[];
}

/** The type of a condition that says why a run is shown without its nodes or templates, and so cannot go on. */
export const NODES_UNAVAILABLE = 'NodesUnavailable';

export const NEW_STATUS: RunStatus = { phase: 'Pending', epoch: 0 };

/** The spec that is in force. Shutdown and suspension always come from `run.spec`. */
export function specOf(run: RunHead): WorkflowSpec {
  return run.frozen.spec ?? run.spec;
}

export function retryCount({ epoch, restarts = 0 }: RunStatus): number {
  return epoch - restarts;
}

/** Its object is gone, and only the history holds it. */
export function isHistorical({ metadata }: RunHead): boolean {
  return metadata.deletionTimestamp !== undefined && !metadata.finalizers?.length;
}

/** Why its nodes could not be read, if they could not. */
export function nodesProblem({ status }: RunHead): string | undefined {
  return status.conditions?.find(({ type }) => type === NODES_UNAVAILABLE)?.message;
}

/** The run as `isHistorical` knows it. Where the time of its deletion is not known, that of its end stands in. */
export function asHistorical(run: Run): Run {
  const deletionTimestamp = run.metadata.deletionTimestamp ?? toTimestamp(run.status.finishedMs ?? 0);
  return { ...run, metadata: { ...run.metadata, deletionTimestamp, finalizers: [] } };
}

export function patchHead(before: Run, head: Partial<RunHead>): RunPatch {
  return { before, after: { ...before, ...head }, changedIds: [], retired: [] };
}

export function isEmptyPatch({ before, after, changedIds, retired }: RunPatch): boolean {
  const sameHead =
    before.metadata === after.metadata &&
    before.spec === after.spec &&
    before.frozen === after.frozen &&
    before.status === after.status;
  return sameHead && changedIds.length === 0 && retired.length === 0;
}
