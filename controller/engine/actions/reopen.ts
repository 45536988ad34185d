// What the ways of running a part of a run again have in common.
import { eachOf, type Work } from '@/lib/base/work';
import { repositoryRefInUse } from '@/lib/model/artifact-repository-ref';
import type { RunNode } from '@/lib/model/node';
import type { Run, RunStatus } from '@/lib/model/run';
import type { Draft } from '../draft';
import type { Invalidation } from './invalidation';

/** It holds the results inside it until its turn comes, and is then made anew. */
export function reopened(node: RunNode, nowMs: number): RunNode {
  const { message, finishedMs, outputs, interrupted, targets, ending, items, cursor, ...kept } = node;
  return { ...kept, phase: 'Running', reopened: true, waits: [{ kind: 'turn', sinceMs: nowMs }] };
}

export function* applyInvalidation(draft: Draft, invalidation: Invalidation): Work {
  for (const id of invalidation.removed) {
    yield* draft.removing(id);
    yield;
  }
  yield* eachOf(draft.nodes.pick(invalidation.reopened), (node) =>
    draft.put({ ...reopened(node, draft.nowMs), restoring: invalidation.restoring.get(node.id) }),
  );
}

/** The fields that change when a run that has ended goes on. */
export function retriedStatus(run: Run, nowMs: number): Partial<RunStatus> {
  const ended = run.status;
  const { artifactRepositoryRef, ...rest } = ended.other ?? {};
  const other = { ...rest, ...repositoryRefInUse(run) };
  const { startedMs = 0, finishedMs = startedMs, ranBeforeMs = 0 } = ended;
  return {
    ranBeforeMs: ranBeforeMs + finishedMs - startedMs,
    phase: 'Running',
    startedMs: nowMs,
    epoch: ended.epoch + 1,
    waits: [{ kind: 'controller', sinceMs: nowMs }],
    message: undefined,
    finishedMs: undefined,
    halt: undefined,
    other: Object.keys(other).length > 0 ? other : undefined,
  };
}
