import { Ban, CopyPlus, type LucideIcon, Pause, Play, RotateCcw, Square, Trash2 } from 'lucide-react';
import type { BulkAction } from '@/lib/api/bulk';
import { hasEnded, isFailure, type RunPhase } from '@/lib/model/phases';

export interface BulkActionView {
  readonly label: string;
  readonly icon: LucideIcon;
  readonly consequence: string;
  /** The outcome of a run that took it. */
  readonly done: string;
  readonly destructive?: boolean;
  /** Why a run in this phase is left alone. */
  readonly spares?: (phase: RunPhase) => string | undefined;
}

const ifEnded = (phase: RunPhase): string | undefined => (hasEnded(phase) ? 'already ended' : undefined);

export const BULK_ACTION_VIEWS: Record<BulkAction, BulkActionView> = {
  terminate: {
    label: 'Terminate',
    icon: Ban,
    consequence: 'Ends their steps now, and skips their exit handlers.',
    done: 'told to terminate',
    destructive: true,
    spares: ifEnded,
  },
  stop: {
    label: 'Stop',
    icon: Square,
    consequence: 'Ends their steps, then runs their exit handlers.',
    done: 'told to stop',
    destructive: true,
    spares: ifEnded,
  },
  suspend: {
    label: 'Suspend',
    icon: Pause,
    consequence: 'Running steps go on. Nothing new starts until they are resumed.',
    done: 'suspended',
    spares: ifEnded,
  },
  resume: {
    label: 'Resume',
    icon: Play,
    consequence: 'Lets suspended runs go on, and passes every step that waits for approval.',
    done: 'resumed',
    spares: ifEnded,
  },
  retry: {
    label: 'Retry',
    icon: RotateCcw,
    consequence: 'Runs their failed steps again, and keeps their successful work.',
    done: 'retried',
    spares: (phase) => (isFailure(phase) ? undefined : 'not failed'),
  },
  resubmit: {
    label: 'Resubmit',
    icon: CopyPlus,
    consequence: 'Starts a new run for each, with the same parameters.',
    done: 'resubmitted',
  },
  delete: {
    label: 'Delete',
    icon: Trash2,
    consequence: 'Removes the runs and their logs for good, ending any step that still runs.',
    done: 'deleted',
    destructive: true,
  },
};
