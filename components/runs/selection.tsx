import { useState } from 'react';
import type { RunSummary } from '@/lib/model/summary';
import { Checkbox } from '../ui/inputs';
import type { Column } from '../ui/table';

export interface RowSelection {
  /** Those of the rows at hand. */
  readonly runs: readonly RunSummary[];
  /** Every run that matches, on any page. */
  readonly everything: boolean;
  readonly column: Column<RunSummary>;
  readonly selectEverything: () => void;
  readonly clear: () => void;
}

interface Chosen {
  readonly scope: string;
  readonly uids: ReadonlySet<string> | 'everything';
  /** Where a Shift-click's range starts. */
  readonly anchor?: string;
}

/** A selection belongs to its `scope`, the query and page, and never carries over to another. */
export function useChosen(scope: string): [Chosen | undefined, (chosen: Omit<Chosen, 'scope'> | undefined) => void] {
  const [chosen, setChosen] = useState<Chosen>();
  if (chosen && chosen.scope !== scope) setChosen(undefined);
  return [
    chosen,
    (next) => setChosen(next && (next.uids === 'everything' || next.uids.size > 0) ? { ...next, scope } : undefined),
  ];
}

/** `rows` are those that can be selected. */
export function selectionOf(rows: readonly RunSummary[], [chosen, choose]: ReturnType<typeof useChosen>): RowSelection {
  const runs = rows.filter(({ uid }) => chosen?.uids === 'everything' || chosen?.uids.has(uid));
  const whole = rows.length > 0 && runs.length === rows.length;

  function toggle(run: RunSummary, asRange: boolean): void {
    const here = rows.indexOf(run);
    const anchor = asRange ? rows.findIndex(({ uid }) => uid === chosen?.anchor) : -1;
    const range = anchor < 0 ? [run] : rows.slice(Math.min(anchor, here), Math.max(anchor, here) + 1);
    const next = runs.includes(run) ? runs.filter((each) => !range.includes(each)) : [...runs, ...range];
    choose({ uids: new Set(next.map(({ uid }) => uid)), anchor: run.uid });
  }

  return {
    runs,
    everything: chosen?.uids === 'everything',
    selectEverything: () => choose({ uids: 'everything' }),
    clear: () => choose(undefined),
    column: {
      title: 'Select',
      className: 'w-10 text-clip',
      head: (
        <Checkbox
          aria-label="Select this page"
          checked={whole}
          onChange={() => choose(whole ? undefined : { uids: new Set(rows.map(({ uid }) => uid)) })}
        />
      ),
      cell: (run) => (
        <Checkbox
          className="-m-2 p-2"
          aria-label={`Select ${run.name}`}
          checked={runs.includes(run)}
          disabled={!rows.includes(run)}
          onChange={({ nativeEvent }) => toggle(run, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)}
        />
      ),
    },
  };
}
