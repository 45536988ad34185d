import { TOP } from '@/lib/model/node';
import { disabledReasonFor } from '@/lib/views/actions';
import { failuresIn } from '@/lib/views/failures';
import { rowsOf } from '@/lib/views/rows';
import { toast } from '../ui/toast';
import { useShortcuts } from '../ui/use-shortcuts';
import { useOutline, useRunPage } from './store/run-store';

/** The keys that work in every view. None of them changes the run. */
export function useRunKeys(): void {
  const { run, rights, unavailable, state, update, open, setPendingAction } = useRunPage();
  const { outline, folds, matching, selected, select } = useOutline();

  const move = (by: number) => (): void => {
    const rows = rowsOf(outline, folds, matching);
    const index = rows.findIndex(({ item }) => item.id === selected?.id);
    select((rows[index + by] ?? rows[index] ?? rows[0])?.item.id);
  };
  const nextFailure = (): void => {
    const failures = failuresIn(run.nodes, TOP);
    const index = failures.findIndex(({ id, parentId }) => id === selected?.id || parentId === selected?.id);
    const next = failures[(index + 1) % failures.length];
    if (next) open(next.id, { panel: undefined });
  };
  const retry = (): void => {
    const blockedReason = unavailable ?? disabledReasonFor('retry', run, rights);
    if (blockedReason) toast('Cannot retry', { description: blockedReason, failed: true });
    else setPendingAction({ action: 'retry' });
  };

  useShortcuts({
    1: () => update({ view: 'graph' }),
    2: () => update({ view: 'tree' }),
    3: () => update({ view: 'timeline' }),
    j: move(1),
    k: move(-1),
    n: nextFailure,
    l: () => update(selected ? { panel: 'logs' } : { view: 'logs' }),
    r: retry,
    Enter: () => (selected ? update({ panel: 'summary' }) : false),
    Escape: () => (state.nodeId || state.panel ? select(undefined) : false),
  });
}
