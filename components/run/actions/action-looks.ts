import { Ban, CopyPlus, type LucideIcon, Pause, Play, RotateCcw, Square, Trash2 } from 'lucide-react';
import type { ActionName } from '@/lib/views/actions';

export interface ActionLook {
  readonly label: string;
  readonly icon: LucideIcon;
  /** What it will do. */
  readonly consequence: string;
  readonly destructive?: boolean;
}

export const ACTION_LOOKS: Record<ActionName, ActionLook> = {
  retry: {
    label: 'Retry',
    icon: RotateCcw,
    consequence: 'Runs what failed again, in this same run, and keeps successful work.',
  },
  resubmit: {
    label: 'Resubmit',
    icon: CopyPlus,
    consequence: 'Starts a new run of the same workflow. This one stays as it is.',
  },
  suspend: {
    label: 'Suspend',
    icon: Pause,
    consequence: 'Running steps go on. Nothing new starts until the run is resumed.',
  },
  resume: { label: 'Resume', icon: Play, consequence: 'Lets the run go on, and passes every suspended step.' },
  stop: {
    label: 'Stop',
    icon: Square,
    consequence: 'Ends the running steps, then runs the exit handlers.',
    destructive: true,
  },
  terminate: {
    label: 'Terminate',
    icon: Ban,
    consequence: 'Ends the running steps now, and skips the exit handlers.',
    destructive: true,
  },
  delete: {
    label: 'Delete',
    icon: Trash2,
    consequence: 'Removes the run and its logs for good, ending any step that still runs.',
    destructive: true,
  },
};
