// TaskActions as the dashboard shows them. A run is no object: it is the actions that share a namespace and a run name.

import { groupBy } from '../base/maps';
import { keyText, type ObjectKey } from '../model/objects';
import type { Status } from '../views/status';
import { type Action, endingOf, latestCondition, type PhaseTransition, type Reason } from './task-action';

export type SignalType = 'boolean' | 'integer' | 'float' | 'string';

/** The prompt of a condition action. */
export interface Question {
  readonly prompt: string;
  readonly description: string;
  /** Unset if it is not one that a person can type. */
  readonly type?: SignalType;
  readonly deadlineMs?: number;
}

export interface ActionView extends ObjectKey {
  readonly actionName: string;
  readonly parentActionName?: string;
  readonly title: string;
  /** The task's type, or `condition`. */
  readonly type: string;
  readonly status: Status;
  readonly label: string;
  /** What it waits for, or why it ended. */
  readonly message: string;
  readonly createdMs: number;
  readonly endedMs?: number;
  readonly history: readonly PhaseTransition[];
  /** Each time that its task was started, as its log is addressed. */
  readonly tries: readonly { readonly nodeId: string; readonly epoch: number }[];
  readonly question?: Question;
  /** The value that a condition was signalled with. */
  readonly signal?: string;
}

export interface FlyteRunRow extends ObjectKey {
  readonly project: string;
  readonly domain: string;
  readonly status: Status;
  /** The first failure or wait, if there is one. */
  readonly reason?: string;
  readonly actions: number;
  readonly ended: number;
  readonly createdMs: number;
  readonly endedMs?: number;
}

const REASON_VIEWS: Readonly<Record<Reason, readonly [Status, string]>> = {
  Queued: ['waiting', 'Queued'],
  Initializing: ['waiting', 'Starting'],
  Executing: ['running', 'Running'],
  RetryableFailure: ['waiting', 'Retrying'],
  Paused: ['suspended', 'Needs a signal'],
  Completed: ['succeeded', 'Succeeded'],
  Signaled: ['succeeded', 'Signalled'],
  PermanentFailure: ['failed', 'Failed'],
  Aborted: ['stopped', 'Aborted'],
  InvalidSpec: ['error', 'Invalid'],
  PluginNotFound: ['error', 'No plugin'],
  TimedOut: ['failed', 'Timed out'],
};

/** Of several, the one that says most about a run comes first. */
const OPEN_RANK: readonly Status[] = ['suspended', 'running', 'waiting'];
const ENDED_RANK: readonly Status[] = ['error', 'failed', 'stopped', 'succeeded'];

/** Another controller may write reasons that we do not know. */
export function reasonView(reason: Reason): readonly [Status, string] {
  return Object.hasOwn(REASON_VIEWS, reason) ? REASON_VIEWS[reason] : ['waiting', reason];
}

export function flyteRunPath({ namespace, name }: ObjectKey): string {
  return `/flyte/${namespace}/${encodeURIComponent(name)}`;
}

export function viewOf(action: Action): Omit<ActionView, 'tries' | 'question' | 'signal'> {
  const { metadata, spec } = action;
  const condition = latestCondition(action);
  const ending = endingOf(action);
  const [status, label] = reasonView(condition?.reason ?? 'Queued');
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    actionName: spec.actionName,
    parentActionName: spec.parentActionName,
    title: spec.shortName || spec.actionName,
    type: spec.actionType === 'condition' ? 'condition' : (spec.taskType ?? ''),
    status,
    label: metadata.deletionTimestamp && !ending ? 'Aborting…' : label,
    message: condition?.message ?? 'Waiting for a controller to take it up',
    createdMs: Date.parse(metadata.creationTimestamp),
    endedMs: ending && Date.parse(ending.lastTransitionTime),
    history: action.status?.phaseHistory ?? [],
  };
}

/** By key. A run has ended when all of its actions have, and then as its roots did: a parent may outlive a failure. */
export function flyteRunRows(actions: readonly Action[]): Record<string, FlyteRunRow> {
  const runs = groupBy(actions, ({ metadata, spec }) => keyText({ namespace: metadata.namespace, name: spec.runName }));
  return Object.fromEntries([...runs].map(([key, members]) => [key, rowOf(members)]));
}

function rowOf(actions: readonly [Action, ...Action[]]): FlyteRunRow {
  const [{ metadata, spec }] = actions;
  const views = actions.map(viewOf);
  const open = views.filter(({ endedMs }) => endedMs === undefined);
  const roots = treeOrder(views).flatMap(({ action, depth }) => (depth === 0 ? action : []));
  const [deciding, rank] = open.length > 0 ? [open, OPEN_RANK] : [roots, ENDED_RANK];
  const [primary] = deciding.toSorted((a, b) => rank.indexOf(a.status) - rank.indexOf(b.status));
  // An aborted action is deleted, so only its children show that it was there.
  const lost =
    open.length === 0 && roots.every(({ parentActionName }) => parentActionName)
      ? roots[0]?.parentActionName
      : undefined;
  const status = lost ? 'stopped' : (primary?.status ?? 'waiting');
  const isPlain = status === 'running' || status === 'succeeded';
  const reason = primary && !isPlain ? `${primary.title}: ${primary.message}` : undefined;
  return {
    namespace: metadata.namespace,
    name: spec.runName,
    project: spec.project,
    domain: spec.domain,
    status,
    reason: lost ? `${lost} was aborted or removed` : reason,
    actions: views.length,
    ended: views.length - open.length,
    createdMs: views.reduce((first, { createdMs }) => Math.min(first, createdMs), Number.POSITIVE_INFINITY),
    endedMs: open.length > 0 ? undefined : views.reduce((last, { endedMs = 0 }) => Math.max(last, endedMs), 0),
  };
}

type NestedAction = Pick<ActionView, 'actionName' | 'parentActionName' | 'createdMs'>;

/** Parents first, siblings by age. An action whose parent is gone, or is its own descendant, stands at the top. */
export function treeOrder<T extends NestedAction>(actions: readonly T[]): { action: T; depth: number }[] {
  const sorted = actions.toSorted(
    (a, b) => a.createdMs - b.createdMs || a.actionName.localeCompare(b.actionName, 'en', { numeric: true }),
  );
  const names = new Set(sorted.map(({ actionName }) => actionName));
  const children = groupBy(sorted, ({ parentActionName: parent }) => (names.has(parent ?? '') ? parent : undefined));
  const depths = new Map<T, number>();
  const place = (action: T, depth: number): void => {
    if (depths.has(action)) return;
    depths.set(action, depth);
    for (const child of children.get(action.actionName) ?? []) place(child, depth + 1);
  };
  for (const action of [...(children.get(undefined) ?? []), ...sorted]) place(action, 0);
  return [...depths].map(([action, depth]) => ({ action, depth }));
}

/** The actions at any depth below one, that have not ended. */
export function openBelow<T extends NestedAction & Pick<ActionView, 'endedMs'>>(
  actions: readonly T[],
  actionName: string,
): T[] {
  const rows = treeOrder(actions);
  const start = rows.findIndex(({ action }) => action.actionName === actionName);
  const later = start < 0 ? [] : rows.slice(start + 1);
  const end = later.findIndex(({ depth }) => depth <= (rows[start]?.depth ?? 0));
  return later
    .slice(0, end < 0 ? undefined : end)
    .flatMap(({ action }) => (action.endedMs === undefined ? action : []));
}
