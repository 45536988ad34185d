import type { WorkflowSpec, WorkflowTemplate, WorkflowTemplateRef } from '../../model/manifest';
import type { ObjectMeta } from '../../model/objects';
import type { Meter } from '../expr/budget';

export interface ValidationContext {
  templates(ref: WorkflowTemplateRef): WorkflowTemplate | undefined;
  /** Without one, only what no mode of ours can run is refused. */
  mode?: 'local' | 'cluster' | 'attach';
  /** Hears of the work that the check takes. */
  meter?: Meter;
  /** It is about to run, so every argument needs a value. */
  submitting?: boolean;
  /** The controller's `workflowDefaults`. */
  defaults?: { metadata?: ObjectMeta; spec?: WorkflowSpec };
  /** Report these as warnings: kubectl stores a template before those that it uses, and Argo runs what it has stored. */
  tolerate?: readonly ('unknownFields' | 'missingTemplates')[];
}
