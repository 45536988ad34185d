import type { StringMap } from './objects';
import type { RunPhase } from './phases';
import type { RunSummary } from './summary';

/** Which runs to list. Every field that is given must hold. */
export interface RunFilter {
  /** Any of these; all namespaces when absent. */
  readonly namespaces?: readonly string[];
  /** Any of these. */
  readonly phases?: readonly RunPhase[];
  readonly name?: string;
  readonly namePrefix?: string;
  readonly uid?: string;
  /** In Kubernetes' syntax. */
  readonly labelSelector?: string;
  /** The name of the WorkflowTemplate or ClusterWorkflowTemplate that the run refers to. */
  readonly template?: string;
  readonly parameters?: StringMap;
  /** At that time or later. */
  readonly createdAfterMs?: number;
  readonly createdBeforeMs?: number;
  readonly finishedBeforeMs?: number;
  readonly expiresBeforeMs?: number;
  /** Words that must each occur, in any case, in the name, title, template, message or a parameter's value. */
  readonly text?: string;
}

export interface RunQuery extends RunFilter {
  readonly limit: number;
  /** `next` of the page before. */
  readonly cursor?: string;
}

/** Newest first. */
export interface RunPage {
  readonly runs: readonly RunSummary[];
  readonly next?: string;
}

export type PhaseCounts = Readonly<Record<RunPhase, number>>;
