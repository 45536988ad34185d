import { ChartGantt, EyeOff, ListTree, PanelRight, ScrollText, Workflow } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { View } from '@/lib/views/view-state';
import { Button } from '../ui/button';
import { SearchInput } from '../ui/inputs';
import { Tabs } from '../ui/tabs';
import { useShortcuts } from '../ui/use-shortcuts';
import { useOutline, useRunPage } from './store/run-store';

const VIEW_TABS = [
  { value: 'graph', label: 'Graph', icon: Workflow },
  { value: 'tree', label: 'Tree', icon: ListTree },
  { value: 'timeline', label: 'Timeline', icon: ChartGantt },
  { value: 'logs', label: 'Logs', icon: ScrollText },
] as const;

export function Toolbar({ view }: { view: View }): ReactNode {
  const { state, update, open } = useRunPage();
  const { selected } = useOutline();
  const { filter } = state;
  const search = useRef<HTMLInputElement>(null);
  const showsDetails = !selected && state.panel !== undefined;
  useShortcuts({ '/': () => search.current?.focus() });
  return (
    <div className="@container border-b">
      <div className="flex flex-wrap items-center gap-2 px-4 py-1.5">
        <Tabs
          label="View"
          variant="segmented"
          tabs={VIEW_TABS}
          value={view}
          onChange={(next) => update({ view: next })}
          className="mr-auto"
        />
        {view !== 'logs' && (
          <>
            <SearchInput
              ref={search}
              aria-label="Filter steps"
              placeholder="Filter steps"
              defaultValue={filter.text}
              onChange={({ target }) => update({ filter: { ...filter, text: target.value } })}
              onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
              className="max-w-56 grow basis-36 @max-lg:max-w-none [&_input]:h-7"
            />
            <Button
              variant="ghost"
              icon={EyeOff}
              aria-pressed={filter.hideSucceeded}
              onClick={() => update({ filter: { ...filter, hideSucceeded: !filter.hideSucceeded } })}
            >
              <span className="@max-4xl:sr-only">Hide succeeded</span>
            </Button>
          </>
        )}
        <Button
          variant="ghost"
          icon={PanelRight}
          aria-pressed={showsDetails}
          onClick={() => open(undefined, { panel: showsDetails ? undefined : 'summary' })}
        >
          <span className="@max-4xl:sr-only">Run details</span>
        </Button>
      </div>
    </div>
  );
}
