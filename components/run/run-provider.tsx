import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
import type { NodeId } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import type { Wait } from '@/lib/model/waits';
import type { Rights } from '@/lib/views/actions';
import { revealing, withFold } from '@/lib/views/folds';
import { Outline } from '@/lib/views/outline';
import type { RetryMarks } from '@/lib/views/retry-preview';
import { matchingIds } from '@/lib/views/rows';
import type { ViewState } from '@/lib/views/view-state';
import { useOfflineReason } from '../live/use-connection';
import { type PendingAction, type RunPageState } from './store/run-page-state';
import { type OutlineView, RunStoreProvider } from './store/run-store';
import { useRunExtras } from './store/use-run-extras';
import { updateViewState as update, useViewState } from './store/use-view-state';

interface RunProviderProps {
  run: Run;
  writeWait?: Wait;
  rights: Rights;
  deleted: boolean;
  children: ReactNode;
}

export function RunProvider({ run, writeWait, rights, deleted, children }: RunProviderProps): ReactNode {
  const state = useViewState();
  const { folds, filter, nodeId } = state;
  const { estimates, retired, locks } = useRunExtras(run);
  const [pendingAction, setPendingAction] = useState<PendingAction | undefined>(
    state.dialog && { action: state.dialog },
  );
  const [marks, setMarks] = useState<RetryMarks>();
  const offline = useOfflineReason();
  const outline = useMemo(() => new Outline(run), [run]);
  const summary = useMemo(() => summarize(run), [run]);
  const matching = useMemo(() => matchingIds(outline, filter), [outline, filter]);
  const selected = useMemo(() => {
    // An attempt that a retry took out is shown with its step.
    const earlier = run.nodes.get(nodeId)
      ? undefined
      : retired.find(({ id, role }) => id === nodeId && role === 'attempt');
    return outline.find(earlier?.parentId ?? nodeId);
  }, [run, outline, retired, nodeId]);

  const select = (id: NodeId | undefined, changes?: Partial<ViewState>): void => {
    const panel = id && nodeId ? state.panel : undefined;
    update({ nodeId: id, panel, epoch: undefined, container: undefined, line: undefined, ...changes });
  };
  const open: RunPageState['open'] = (id, changes) => {
    const item = outline.find(id);
    select(id, { folds: item ? revealing(folds, item) : folds, ...changes });
  };
  const revealLinked = useEffectEvent(() => selected && update({ folds: revealing(folds, selected) }));
  useEffect(() => revealLinked(), []);

  const { namespace, name, uid } = run.metadata;
  const unavailable = deleted ? 'The run was deleted' : offline;
  const page = {
    key: { namespace, name, uid },
    run,
    summary,
    writeWait,
    rights,
    deleted,
    unavailable,
    retired,
    state,
  };
  const setOpen: OutlineView['setOpen'] = (id, isOpen) => update({ folds: withFold(folds, id, isOpen) });
  return (
    <RunStoreProvider
      page={{ ...page, update, open, pendingAction, setPendingAction, setMarks }}
      view={{ outline, folds, setOpen, selected, select, matching, estimates, locks, marks }}
    >
      {children}
    </RunStoreProvider>
  );
}
