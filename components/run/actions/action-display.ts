import { Ban, CopyPlus, type LucideIcon, Pause, Play, RotateCcw, Square, Trash2, Zap } from 'lucide-react';
import { ACTIONS, type ActionName, type ActionText } from '@/lib/views/actions';

export interface ActionDisplay extends ActionText {
  readonly icon: LucideIcon;
}

const ICONS: Partial<Record<ActionName, LucideIcon>> = {
  retry: RotateCcw,
  resubmit: CopyPlus,
  suspend: Pause,
  resume: Play,
  stop: Square,
  terminate: Ban,
  delete: Trash2,
};

export function displayOf(action: ActionName): ActionDisplay {
  return { ...ACTIONS[action], icon: ICONS[action] ?? Zap };
}
