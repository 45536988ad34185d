import type { NodeId, RunNode } from '../model/node';
import type { RunHead } from '../model/run';
import { NodeTree } from '../model/tree';
import type { Wait } from '../model/waits';
import { applyPatch, type MergePatch } from './merge-patch';

/** One write to a run. A new node's patch is the whole node, and `null` removes one. */
export interface RunChange {
  readonly head?: MergePatch;
  readonly nodes?: Readonly<Record<NodeId, MergePatch | null>>;
  readonly writeWait?: Wait | null;
}

export type RunMessage =
  | { readonly type: 'snapshot'; readonly head: RunHead; readonly nodes: readonly RunNode[]; readonly writeWait?: Wait }
  | { readonly type: 'changes'; readonly changes: readonly RunChange[] }
  | { readonly type: 'absent' };

interface KnownRun {
  readonly state: 'live' | 'deleted';
  readonly head: RunHead;
}

interface UnknownRun {
  readonly state: 'loading' | 'missing';
  readonly head?: undefined;
}

/** A run as the browser holds it. A deleted one keeps what it last was. */
export type LiveRun = (KnownRun | UnknownRun) & { readonly nodes: NodeTree; readonly writeWait?: Wait };

export const LOADING_RUN: LiveRun = { state: 'loading', nodes: NodeTree.empty };

export function foldRun(run: LiveRun, message: RunMessage): LiveRun {
  switch (message.type) {
    case 'snapshot':
      return { state: 'live', head: message.head, nodes: NodeTree.of(message.nodes), writeWait: message.writeWait };
    case 'changes':
      return message.changes.reduce(applyChange, run);
    case 'absent':
      return run.head ? { ...run, state: 'deleted' } : { ...run, state: 'missing' };
  }
}

function applyChange(run: LiveRun, change: RunChange): LiveRun {
  if (!run.head) return run;
  const patches = Object.entries(change.nodes ?? {});
  const changed = patches.flatMap(([id, patch]) => (patch ? [applyPatch(run.nodes.get(id), patch)] : []));
  const removedIds = patches.flatMap(([id, patch]) => (patch ? [] : [id]));
  return {
    state: 'live',
    head: change.head ? applyPatch(run.head, change.head) : run.head,
    nodes: patches.length > 0 ? run.nodes.apply(changed, removedIds) : run.nodes,
    writeWait: change.writeWait === undefined ? run.writeWait : (change.writeWait ?? undefined),
  };
}
