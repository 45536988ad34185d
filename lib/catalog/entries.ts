// Templates and schedules, as the dashboard shows them.
import type { CronWorkflow, WorkflowSpec } from '../model/manifest';
import type { KubeObject, ObjectKey, Stored } from '../model/objects';
import type { Frozen } from '../model/run';
import type { StatusView } from '../views/status';

/** How many of its latest runs stand beside a template or a schedule. */
export const RECENT_RUNS = 20;

export interface RunOutcome extends ObjectKey, StatusView {
  readonly uid: string;
  readonly historical?: boolean;
  readonly createdMs: number;
  /** It has succeeded, but only after a retry. */
  readonly retried?: boolean;
}

export interface CatalogRow extends ObjectKey {
  readonly title?: string;
  readonly description?: string;
  /** Newest first. */
  readonly outcomes: readonly RunOutcome[];
}

export interface CronRow extends CatalogRow {
  /** With an empty `workflowSpec`. */
  readonly cron: Stored<CronWorkflow>;
}

/** All that is needed to draw a workflow which has not run. */
export interface Blueprint {
  /** Joined with its `workflowTemplateRef`. */
  readonly spec: WorkflowSpec;
  readonly templates?: Frozen['templates'];
}

export interface CatalogEntry<T extends KubeObject> {
  readonly object: Stored<T>;
  /** As its author would write it: without what stores and controllers add. */
  readonly yaml: string;
  readonly blueprint: Blueprint;
}
