'use client';
import { Dialog } from '@base-ui/react/dialog';
import { Command } from 'cmdk';
import { BookOpen, CalendarClock, HardDrive, Keyboard, LayoutTemplate, type LucideIcon, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { cronPath, runPath, runsPath, templatePath } from '@/lib/format/paths';
import { manualPath } from '@/lib/manual/pages';
import { searchWords } from '@/lib/model/run-filter';
import { sortRuns } from '@/lib/model/run-order';
import { runStatus } from '@/lib/views/status';
import { useLiveValue } from '../live/use-topic';
import { useNavigate } from '../ui/navigation';
import { StatusGlyph } from '../ui/status';
import { useDebounced } from '../ui/use-debounced';
import { THEMES } from './preferences-menu';
import { useSections } from './sections';
import { applyTheme } from './theme';

const MAX_PER_KIND = 6;
const DEBOUNCE_MS = 100;

interface PaletteEntry {
  readonly label: string;
  readonly hint?: string;
  readonly icon: ReactNode;
  readonly act: () => void;
}

function iconOf(Icon: LucideIcon): ReactNode {
  return <Icon aria-hidden className="size-4 shrink-0 text-muted" />;
}

function useEntries(search: string, onHelp: () => void): Record<string, PaletteEntry[]> {
  const navigate = useNavigate();
  const text = useDebounced(search.trim(), DEBOUNCE_MS);
  const runs = useLiveValue('runs', { text, limit: MAX_PER_KIND }).value?.runs;
  const { templates = [], crons = [] } = useLiveValue('names', {}).value ?? {};
  const sections = useSections();
  const words = searchWords(search);
  const found = (entries: PaletteEntry[], limit = MAX_PER_KIND): PaletteEntry[] =>
    entries.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))).slice(0, limit);
  const link = (label: string, path: string, icon: ReactNode, hint?: string): PaletteEntry => ({
    label,
    icon,
    hint,
    act: () => navigate(path),
  });

  return {
    'Go to': found(
      sections.map(({ label, href, icon }) => link(label, href, iconOf(icon))),
      sections.length,
    ),
    Templates: search
      ? found(templates.map((each) => link(each.name, templatePath(each), iconOf(LayoutTemplate), each.namespace)))
      : [],
    Schedules: search
      ? found(crons.map((each) => link(each.name, cronPath(each), iconOf(CalendarClock), each.namespace)))
      : [],
    Runs: sortRuns(Object.values(text === search.trim() ? (runs ?? {}) : {})).map((run) =>
      link(run.name, runPath(run), <StatusGlyph status={runStatus(run).status} />, run.namespace),
    ),
    Commands: [
      ...found([
        ...THEMES.map(({ theme, label, icon }) => ({
          label: `${label} theme`,
          icon: iconOf(icon),
          act: () => applyTheme(theme),
        })),
        link('Settings', '/settings', iconOf(HardDrive)),
        link('Manual', manualPath(), iconOf(BookOpen)),
        { label: 'Keyboard shortcuts', icon: iconOf(Keyboard), act: onHelp },
      ]),
      ...(search ? [link(`Search all runs for “${search}”`, runsPath(search), iconOf(Search))] : []),
    ],
  };
}

export function Palette({ onClose, onHelp }: { onClose: () => void; onHelp: () => void }): ReactNode {
  const [search, setSearch] = useState('');
  const [pointedAt, setPointedAt] = useState<string>();
  const groups = Object.entries(useEntries(search, onHelp)).filter(([, entries]) => entries.length > 0);
  const idOf = (group: string, { label, hint }: PaletteEntry): string => `${group}/${hint}/${label}`;
  const [firstId] = groups.flatMap(([group, entries]) => entries.map((entry) => idOf(group, entry)));
  // Runs arrive after the other entries. Until the person moves, the choice stays on whatever comes first.
  const [moved, setMoved] = useState(false);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Popup aria-label="Command palette" className="popup fixed inset-x-3 top-[12dvh] z-40 mx-auto max-w-xl">
          <Command
            label="Find a run, template, schedule or command"
            shouldFilter={false}
            vimBindings={false}
            value={(moved && pointedAt) || firstId}
            onValueChange={setPointedAt}
            onKeyDown={({ key }) => key === 'Enter' || setMoved(key.startsWith('Arrow'))}
            onPointerMove={() => setMoved(true)}
          >
            <Command.Input
              value={search}
              onValueChange={setSearch}
              placeholder="Find a run, template, schedule or command"
              className="h-12 w-full border-b px-4 text-base outline-none"
            />
            <Command.List className="max-h-[60dvh] scroll-py-8 overflow-y-auto p-1.5">
              {groups.map(([group, entries]) => (
                <Command.Group key={group} heading={<div className="px-2.5 pt-2 pb-1 text-xs text-muted">{group}</div>}>
                  {entries.map((entry) => (
                    <Command.Item
                      key={idOf(group, entry)}
                      value={idOf(group, entry)}
                      onSelect={() => {
                        onClose();
                        entry.act();
                      }}
                      className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-sunken"
                    >
                      {entry.icon}
                      <span className="truncate">{entry.label}</span>
                      <span className="ml-auto text-xs text-muted">{entry.hint}</span>
                    </Command.Item>
                  ))}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
