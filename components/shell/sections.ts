import {
  Bell,
  CalendarClock,
  ChartLine,
  CirclePlus,
  LayoutTemplate,
  ListTree,
  Lock,
  type LucideIcon,
  Workflow,
} from 'lucide-react';
import { useSettings } from './settings';

export interface Section {
  readonly label: string;
  readonly href: string;
  readonly icon: LucideIcon;
  /** The paths that belong to it. */
  readonly paths: RegExp;
}

export const ATTENTION: Section = { label: 'Attention', href: '/attention', icon: Bell, paths: /^\/attention/ };

const SECTIONS: readonly Section[] = [
  ATTENTION,
  { label: 'Runs', href: '/workflows', icon: Workflow, paths: /^\/workflows/ },
  { label: 'Templates', href: '/workflow-templates', icon: LayoutTemplate, paths: /^\/(cluster-)?workflow-templates/ },
  { label: 'Schedules', href: '/cron-workflows', icon: CalendarClock, paths: /^\/cron-workflows/ },
  { label: 'Trends', href: '/trends', icon: ChartLine, paths: /^\/trends/ },
  { label: 'Locks', href: '/locks', icon: Lock, paths: /^\/locks/ },
  { label: 'Submit', href: '/submit', icon: CirclePlus, paths: /^\/submit/ },
];

const FLYTE: Section = { label: 'Flyte', href: '/flyte', icon: ListTree, paths: /^\/flyte/ };

export function useSections(): readonly Section[] {
  return useSettings().flyte ? SECTIONS.toSpliced(2, 0, FLYTE) : SECTIONS;
}
