import type { NodeId } from '../model/node';
import type { Folds } from './folds';
import type { Filter } from './rows';

const VIEWS = ['graph', 'tree', 'timeline', 'logs'] as const;
const PANEL_TABS = ['summary', 'logs', 'io', 'events', 'yaml', 'compare'] as const;
export type View = (typeof VIEWS)[number];
export type PanelTab = (typeof PANEL_TABS)[number];

/** All that a link to a run's page carries. */
export interface ViewState {
  /** Unset: the graph, or on a phone the tree. */
  readonly view?: View;
  readonly nodeId?: NodeId;
  /** With `nodeId`, names an attempt from before a retry. */
  readonly epoch?: number;
  /** Without `nodeId`, the panel is the run's own. */
  readonly panel?: PanelTab;
  readonly container?: string;
  readonly line?: number;
  readonly filter: Filter;
  readonly folds: Folds;
  /** Only Argo's links open a dialog. */
  readonly dialog?: 'retry' | 'resubmit';
}

/** It also reads Argo's `tab`, `nodePanelView` and `sidePanel`, which runbooks link to. */
export function parseViewState(query: URLSearchParams): ViewState {
  const text = (key: string): string | undefined => query.get(key) || undefined;
  const count = (key: string): number | undefined => (/^\d+$/.test(text(key) ?? '') ? Number(text(key)) : undefined);
  const ids = (key: string, open: boolean): [NodeId, boolean][] =>
    text(key)
      ?.split(',')
      .map((id) => [id, open]) ?? [];
  const argo = fromArgo(text('tab'), text('nodePanelView'), text('sidePanel'));
  return {
    view: oneOf(VIEWS, text('view')) ?? argo.view,
    nodeId: argo.nodeId ?? text('nodeId'),
    epoch: count('epoch'),
    panel: oneOf(PANEL_TABS, text('panel')) ?? argo.panel,
    container: text('container') ?? argo.container,
    line: count('line') || undefined,
    filter: { text: text('q') ?? '', hideSucceeded: text('hide') === 'succeeded' },
    folds: new Map([...ids('open', true), ...ids('closed', false)]),
    dialog: argo.dialog,
  };
}

/** Every key that `parseViewState` reads; an empty one is to be removed. */
export function viewStateParams(state: ViewState): Record<string, string | undefined> {
  const ids = (open: boolean): string => [...state.folds].flatMap(([id, is]) => (is === open ? [id] : [])).join(',');
  return {
    view: state.view,
    nodeId: state.nodeId,
    epoch: state.epoch?.toString(),
    panel: state.panel,
    container: state.container,
    line: state.line?.toString(),
    q: state.filter.text,
    hide: state.filter.hideSucceeded ? 'succeeded' : undefined,
    open: ids(true),
    closed: ids(false),
    tab: undefined,
    nodePanelView: undefined,
    sidePanel: undefined,
  };
}

function fromArgo(tab = '', nodePanelView = '', sidePanel = ''): Partial<ViewState> {
  const [side, nodeId, container] = sidePanel.split(':').map((part) => part || undefined);
  const view = tab === 'timeline' ? tab : undefined;
  if (side === 'logs') return nodeId ? { view, nodeId, panel: side, container } : { view: side };
  if (side === 'yaml') return { view, nodeId, panel: side };
  const panel = nodePanelView === 'inputs-outputs' ? 'io' : oneOf(['summary', 'events'] as const, tab);
  return { view, panel, dialog: oneOf(['retry', 'resubmit'] as const, side) };
}

function oneOf<T extends string>(choices: readonly T[], text: string | undefined): T | undefined {
  return choices.find((choice) => choice === text);
}
