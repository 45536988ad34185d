import type { BulkAction } from '@/lib/api/bulk';
import { hasEnded, isFailure, type RunPhase } from '@/lib/model/phases';
import { type ActionLook, lookOf } from '../run/actions/action-looks';

export interface BulkActionView extends ActionLook {
  /** The outcome of a run that took it. */
  readonly done: string;
  /** Why a run in this phase is left alone. */
  readonly spares?: (phase: RunPhase) => string | undefined;
}

const ifEnded = (phase: RunPhase): string | undefined => (hasEnded(phase) ? 'already ended' : undefined);

export const BULK_ACTION_VIEWS: Record<BulkAction, BulkActionView> = {
  terminate: {
    ...lookOf('terminate'),
    consequence: 'Ends their steps now, and skips their exit handlers.',
    done: 'told to terminate',
    spares: ifEnded,
  },
  stop: {
    ...lookOf('stop'),
    consequence: 'Ends their steps, then runs their exit handlers.',
    done: 'told to stop',
    spares: ifEnded,
  },
  suspend: {
    ...lookOf('suspend'),
    consequence: 'Running steps go on. Nothing new starts until they are resumed.',
    done: 'suspended',
    spares: ifEnded,
  },
  resume: {
    ...lookOf('resume'),
    consequence: 'Lets suspended runs go on, and passes every step that waits for approval.',
    done: 'resumed',
    spares: ifEnded,
  },
  retry: {
    ...lookOf('retry'),
    consequence: 'Runs their failed steps again, and keeps their successful work.',
    done: 'retried',
    spares: (phase) => (isFailure(phase) ? undefined : 'not failed'),
  },
  resubmit: {
    ...lookOf('resubmit'),
    consequence: 'Starts a new run for each, with the same parameters.',
    done: 'resubmitted',
  },
  delete: {
    ...lookOf('delete'),
    consequence: 'Removes the runs and their logs for good, ending any step that still runs.',
    done: 'deleted',
  },
};
