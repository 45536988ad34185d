import { Set as IdSet } from 'immutable';
import { isSettled, type NodeId, type RunNode } from './node';
import { NO_SUMS, type Sums } from './sums';

/** Counts of nodes by where they stand. */
export interface Counts {
  readonly all: number;
  readonly unsettled: number;
  readonly daemoned: number;
  readonly succeeded: number;
  readonly failed: number;
  readonly errored: number;
}

/** Aggregates over a node's descendants, kept up to date so that reading them needs no traversal. */
export interface Tally {
  readonly childIds: IdSet<NodeId>;
  /** Children that are open, or have an open node somewhere inside. */
  readonly liveIds: IdSet<NodeId>;
  /** Direct children and attempts. */
  readonly children: Counts;
  readonly hooks: Counts;
  /** On a Steps or DAG node: its steps or tasks, with each loop item counted by itself. */
  readonly calls: Counts;
  /** Over all descendants, without the node itself. */
  readonly sums: Sums;
}

const NO_COUNTS: Counts = { all: 0, unsettled: 0, daemoned: 0, succeeded: 0, failed: 0, errored: 0 };

export const EMPTY_TALLY: Tally = {
  childIds: IdSet(),
  liveIds: IdSet(),
  children: NO_COUNTS,
  hooks: NO_COUNTS,
  calls: NO_COUNTS,
  sums: NO_SUMS,
};

export function count(counts: Counts, node: RunNode, sign: 1 | -1): Counts {
  // A node that a retry reopened counts as not started.
  if (node.reopened) return counts;
  return {
    all: counts.all + sign,
    unsettled: counts.unsettled + sign * Number(!isSettled(node)),
    daemoned: counts.daemoned + sign * Number(node.daemoned === true),
    succeeded: counts.succeeded + sign * Number(node.phase === 'Succeeded'),
    failed: counts.failed + sign * Number(node.phase === 'Failed'),
    errored: counts.errored + sign * Number(node.phase === 'Error'),
  };
}

export function isCall(node: RunNode): boolean {
  return node.role === 'child' && node.type !== 'StepGroup' && node.type !== 'TaskGroup' && node.type !== 'Container';
}
