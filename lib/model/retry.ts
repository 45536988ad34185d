// The bodies and answers of the routes `retry` and `retry-preview`.
import type { NodeId } from './node';
import type { StringMap } from './objects';

/** A step is named by its node id or its display name. */
export interface RetryRequest {
  readonly currentTemplates?: boolean;
  /** YAML of templates that take the place of the workflow's own of those names, or of a whole Workflow. */
  readonly edit?: string;
  readonly inputs?: readonly { readonly step: string; readonly values: StringMap }[];
  readonly skip?: readonly { readonly step: string; readonly outputs?: StringMap }[];
  /** Only while the run is under way. */
  readonly restart?: readonly string[];
  /** `name=value`. */
  readonly parameters?: readonly string[];
  readonly restartSuccessful?: boolean;
  readonly nodeFieldSelector?: string;
  /** The `id` of the preview that was shown. If the plan is no longer that, nothing is done. */
  readonly expect?: string;
}

/**
 * `rerun`: it starts at once. `follow`: it comes after one of those, and runs if it is then due. `drop`: it is no longer
 * part of the run. `fail`: it cannot start.
 */
export const PLANNED_ACTIONS = ['fail', 'skip', 'rerun', 'follow', 'drop', 'keep'] as const;

export interface PlannedStep {
  /** Its name, after those of the steps around it. */
  readonly step: string;
  /** Absent if the run has no node for it yet. */
  readonly id?: NodeId;
  readonly action: (typeof PLANNED_ACTIONS)[number];
  readonly reason?: string;
}

/** A template, or the workflow's own settings, as YAML. An absent side is empty. */
export interface TemplateChange {
  readonly name: string;
  readonly before: string;
  readonly after: string;
}

export interface RetryPreview {
  readonly id: string;
  readonly steps: readonly PlannedStep[];
  /** How the templates that the retry would use differ from those of the run. */
  readonly changes: readonly TemplateChange[];
  /** The ids in `steps` with these two actions, and how many are kept. */
  readonly rerun: readonly NodeId[];
  readonly follow: readonly NodeId[];
  readonly kept: number;
}
