import type { BulkAction } from '@/lib/api/bulk';
import { hasEnded, isFailure, type RunPhase } from '@/lib/model/phases';
import { type ActionDisplay, displayOf } from '../run/actions/action-display';

export interface BulkActionView extends ActionDisplay {
  /** The outcome of a run that took it. */
  readonly done: string;
  /** Why a run in this phase is left alone. */
  readonly skipReason?: (phase: RunPhase) => string | undefined;
}

const ifEnded = (phase: RunPhase): string | undefined => (hasEnded(phase) ? 'already ended' : undefined);

export const BULK_ACTION_VIEWS: Record<BulkAction, BulkActionView> = {
  terminate: {
    ...displayOf('terminate'),
    consequence: 'Ends their steps now, and skips their exit handlers.',
    done: 'told to terminate',
    skipReason: ifEnded,
  },
  stop: {
    ...displayOf('stop'),
    consequence: 'Ends their steps, then runs their exit handlers.',
    done: 'told to stop',
    skipReason: ifEnded,
  },
  suspend: {
    ...displayOf('suspend'),
    consequence: 'Running steps go on. Nothing new starts until they are resumed.',
    done: 'suspended',
    skipReason: ifEnded,
  },
  resume: {
    ...displayOf('resume'),
    consequence:
      'Lets suspended runs go on, and passes their approvals. One that asks for an answer is given on its run’s page.',
    done: 'resumed',
    skipReason: ifEnded,
  },
  retry: {
    ...displayOf('retry'),
    consequence: 'Runs their failed steps again, and keeps their successful work.',
    done: 'retried',
    skipReason: (phase) => (isFailure(phase) ? undefined : 'not failed'),
  },
  resubmit: {
    ...displayOf('resubmit'),
    consequence: 'Starts a new run for each, with the same parameters.',
    done: 'resubmitted',
  },
  delete: {
    ...displayOf('delete'),
    consequence: 'Removes the runs and their logs for good, ending any step that still runs.',
    done: 'deleted',
  },
};
