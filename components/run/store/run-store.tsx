// The run page's one store. A card or a row subscribes to its own item, and so re-renders only when that changes.
import { createContext, type ReactNode, use, useLayoutEffect, useMemo, useState } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import { useShallow } from 'zustand/shallow';
import type { NodeId } from '@/lib/model/node';
import type { Folds } from '@/lib/views/folds';
import type { Item } from '@/lib/views/item';
import { type ItemView, type ViewSource, viewOf } from '@/lib/views/item-view';
import { useNow } from '../../live/use-now';
import type { RunPageState } from './run-page-state';

/** What the graph, the tree and the timeline share. */
export interface OutlineView extends ViewSource {
  readonly folds: Folds;
  readonly setOpen: (id: NodeId, open: boolean) => void;
  /** Nothing clears the selection. */
  readonly select: (id: NodeId | undefined) => void;
}

interface RunState {
  readonly view: OutlineView;
  /** A preview of a spec has none. */
  readonly page?: RunPageState;
  readonly nowMs: number;
}

const StoreContext = createContext<StoreApi<RunState> | undefined>(undefined);

export function RunStoreProvider({
  view,
  page,
  children,
}: Omit<RunState, 'nowMs'> & { children: ReactNode }): ReactNode {
  const nowMs = useNow();
  const [store] = useState(() => createStore<RunState>(() => ({ view, page, nowMs })));
  useLayoutEffect(() => store.setState({ view, page, nowMs }), [store, view, page, nowMs]);
  return <StoreContext value={store}>{children}</StoreContext>;
}

function useRunStore(): StoreApi<RunState> {
  const store = use(StoreContext);
  if (!store) throw new Error('this needs a RunStoreProvider around it');
  return store;
}

/** `select` must give a plain value, or a part of the state. */
export function useOutlinePart<Part>(select: (view: OutlineView) => Part): Part {
  return useStore(useRunStore(), ({ view }) => select(view));
}

/** For the parts that show the run as a whole: they re-render at every change. */
export function useOutline(): OutlineView {
  return useOutlinePart((view) => view);
}

export function useRunPage(): RunPageState {
  const page = useStore(useRunStore(), (state) => state.page);
  if (!page) throw new Error('a preview has no run page');
  return page;
}

/** `item` may be from an earlier state of the run. `brief` is for a card, which has room for a few words. */
export function useItemView(item: Item, brief = false): ItemView {
  return useStore(
    useRunStore(),
    useShallow(({ view, nowMs }) => viewOf(view, view.outline.current(item), { nowMs, brief })),
  );
}

/** Without subscribing to anything. */
export function useOutlineActions(): Pick<OutlineView, 'select' | 'setOpen'> {
  const store = useRunStore();
  return useMemo(
    () => ({
      select: (id) => store.getState().view.select(id),
      setOpen: (id, open) => store.getState().view.setOpen(id, open),
    }),
    [store],
  );
}
