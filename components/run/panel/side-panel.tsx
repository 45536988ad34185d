import { X } from 'lucide-react';
import { type CSSProperties, type ReactNode, useState } from 'react';
import type { PanelTab } from '@/lib/views/view-state';
import { IconButton } from '../../ui/button';
import { Tabs } from '../../ui/tabs';
import { useLocalStorage } from '../../ui/use-local-storage';
import { useOutline, useRunPage } from '../store/run-store';

const WIDTH = { initial: 440, min: 340, max: 1200, step: 40 };
const TAB_LABELS: Record<PanelTab, string> = {
  summary: 'Summary',
  logs: 'Logs',
  io: 'Inputs/Outputs',
  events: 'Events',
  yaml: 'YAML',
  compare: 'Compare',
};

interface SidePanelProps {
  label: string;
  heading: ReactNode;
  /** Between the heading and the tabs. */
  lead?: ReactNode;
  tabs: readonly PanelTab[];
  tab: PanelTab;
  children: ReactNode;
}

/** Beside the view, and resizable; on a phone, a sheet over it. */
export function SidePanel({ label, heading, lead, tabs, tab, children }: SidePanelProps): ReactNode {
  const { update } = useRunPage();
  const { select } = useOutline();
  const [saved = WIDTH.initial, save] = useLocalStorage<number>('panel-width');
  const [dragged, drag] = useState<number>();
  const width = dragged ?? saved;
  const bounded = (wanted: number): number => Math.min(WIDTH.max, Math.max(WIDTH.min, Math.round(wanted)));
  return (
    <aside
      aria-label={label}
      style={{ '--width': `${width}px` } as CSSProperties}
      className="z-20 flex shrink-0 flex-col bg-surface max-md:absolute max-md:inset-0 md:relative md:w-(--width) md:max-w-3/4 md:border-l"
    >
      <div
        // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- an <hr> cannot be a control
        role="separator"
        aria-label="Width of the panel"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={WIDTH.min}
        aria-valuemax={WIDTH.max}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a separator that moves is a control
        tabIndex={0}
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) =>
          currentTarget.hasPointerCapture(pointerId) && drag(bounded(innerWidth - clientX))
        }
        onLostPointerCapture={() => {
          save(width);
          drag(undefined);
        }}
        onKeyDown={(event) => {
          if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
          event.preventDefault();
          save(bounded(width + (event.key === 'ArrowLeft' ? WIDTH.step : -WIDTH.step)));
        }}
        className="absolute inset-y-0 -left-0.75 z-10 w-1.5 cursor-col-resize touch-none transition-colors select-none hover:bg-accent/40 max-md:hidden"
      />
      <div className="flex h-10 shrink-0 items-end gap-2 pr-2 pl-4">
        <h2 className="flex h-7 min-w-0 flex-1 items-center gap-2 text-base font-semibold">{heading}</h2>
        <IconButton icon={X} label="Close the panel" onClick={() => select(undefined)} />
      </div>
      {lead}
      <Tabs
        label={label}
        tabs={tabs.map((value) => ({ value, label: TAB_LABELS[value] }))}
        value={tab}
        onChange={(panel) => update({ panel })}
        className="shrink-0 border-b"
      />
      <div role="tabpanel" aria-label={TAB_LABELS[tab]} className="flex min-h-0 flex-1 flex-col">
        {children}
      </div>
    </aside>
  );
}
