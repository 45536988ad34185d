import type { RunSummary } from '../model/summary';

export const BULK_ACTIONS = ['terminate', 'stop', 'suspend', 'resume', 'retry', 'resubmit', 'delete'] as const;
export type BulkAction = (typeof BULK_ACTIONS)[number];

/** In one request. */
export const BULK_BATCH = 25;

export type BulkTarget = Pick<RunSummary, 'namespace' | 'name' | 'uid' | 'phase' | 'historical'>;

export interface BulkOutcome {
  readonly uid: string;
  /** Why the action was refused. */
  readonly error?: string;
  /** Set by the browser: no reply came, so the action may have happened. */
  readonly unanswered?: boolean;
  /** The name of the run that a resubmit made. */
  readonly created?: string;
}
