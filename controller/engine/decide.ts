import { atOnce, collect, eachOf, type Work } from '@/lib/base/work';
import { TOP } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run, RunStatus } from '@/lib/model/run';
import { hasWaker } from '@/lib/model/waits';
import { admitRun, checkTemplateUnchanged } from './admission';
import { lossVerdict } from './claims';
import { nextClockCheckMs, wakeClockHooks } from './clock-hooks';
import { beginEnding, endInside } from './ending';
import { evaluateNode } from './evaluate';
import { foldGrant, foldReport } from './facts';
import { faultVerdict, OUR_BUG } from './fault';
import { runDeadlineMs } from './nodes/deadlines';
import { repeatEffect } from './nodes/step';
import { Pass } from './pass';
import {
  AWAIT_CHILDREN,
  type Change,
  type Decision,
  type DecisionContext,
  type Done,
  isWaiting,
  type Outcome,
} from './types';
import { dueMs, earliest, nextWaits } from './waiting';
import { evaluateWorkflow } from './workflow';

/**
 * Brings a run as far as it can go. Pure and total: it reads only its arguments, changes none of them, and gives
 * a run that has either ended or lists what it waits for.
 */
export function decide(run: Run, changes: readonly Change[], nowMs: number, context: DecisionContext): Decision {
  return atOnce(deciding(run, changes, nowMs, context));
}

export function* deciding(
  run: Run,
  changes: readonly Change[],
  nowMs: number,
  context: DecisionContext,
): Work<Decision> {
  const pass = new Pass(run, nowMs, context, evaluateNode);
  yield* eachOf(changes, (change) => {
    if (change.kind === 'report') foldReport(pass, change.report);
    if (change.kind === 'granted') foldGrant(pass, change.nodeId);
  });
  if (!hasEnded(run.status.phase)) {
    yield* wakeConcerned(pass, changes);
    yield* advance(pass, endLosers(pass, changes));
    pass.labelPhase();
  }
  const timesMs = yield* collect(pass.nodes.group('timed'), (id) => dueMs(pass.node(id)));
  return {
    patch: yield* pass.patching(),
    effects: pass.effects,
    memos: pass.memos,
    wakeAtMs: earliest([dueMs(pass.status), earliest(timesMs), nextClockCheckMs(pass)]),
    missing: pass.library.missing,
    visited: pass.visited,
  };
}

/** Terminate beats stop, stop beats the limits, and none is ever taken back. */
function haltOf(pass: Pass): RunStatus['halt'] {
  const reasons = [
    pass.status.halt,
    pass.run.spec.shutdown,
    pass.nowMs >= (runDeadlineMs(pass) ?? Number.POSITIVE_INFINITY) && 'Deadline',
  ];
  return (['Terminate', 'Stop', 'Deadline', 'Depth'] as const).find((halt) => reasons.includes(halt));
}

function* wakeConcerned(pass: Pass, changes: readonly Change[]): Work {
  const halt = haltOf(pass);
  const isResumed = changes.some(({ kind }) => kind === 'resumed');
  if (halt !== pass.status.halt || isResumed) pass.wakeAll();
  pass.setStatus({ halt });
  yield* eachOf(pass.nodes.group('timed'), (id) => {
    if ((dueMs(pass.node(id)) ?? Number.POSITIVE_INFINITY) <= pass.nowMs) pass.wake(id);
  });
  if (changes.length === 0) wakeClockHooks(pass);
  if (isResumed) {
    const open = yield* collect(pass.nodes.group('open').toArray().sort(), (id) => pass.node(id));
    yield* eachOf(open, (node) => {
      if (node.step) repeatEffect(pass, node);
    });
  }
}

/** Checks the spec, and evaluates until nothing new starts. */
function* evaluateRun(pass: Pass): Work<Outcome> {
  const isNew = pass.status.startedMs === undefined && !pass.status.claim;
  const refused = isNew ? admitRun(pass) : undefined;
  if (refused) return refused;
  if (!isNew) checkTemplateUnchanged(pass);
  for (;;) {
    yield* pass.settle();
    const createdBefore = pass.created;
    const outcome = evaluateWorkflow(pass);
    if (pass.created > createdBefore) continue;
    const stalled = isWaiting(outcome) && !outcome.waits.some(hasWaker) && pass.nodes.group('wakeable').isEmpty();
    return stalled ? { phase: 'Error', message: `${OUR_BUG}: the run has not ended, and waits for nothing` } : outcome;
  }
}

/** Ends the nodes that have lost a lock, and gives the run's verdict if it has lost one itself. */
function endLosers(pass: Pass, changes: readonly Change[]): Done | undefined {
  const losses = changes.filter((change) => change.kind === 'lost');
  for (const { nodeId, lock } of losses)
    if (pass.nodes.get(nodeId)?.claim) beginEnding(pass, nodeId, lossVerdict(lock));
  const own = losses.find(({ nodeId }) => nodeId === TOP);
  return own && lossVerdict(own.lock);
}

function* advance(pass: Pass, verdict: Done | undefined): Work {
  let outcome: Outcome = pass.status.ending ?? verdict ?? AWAIT_CHILDREN;
  try {
    if (!pass.status.ending && !verdict) outcome = yield* evaluateRun(pass);
  } catch (error) {
    outcome = faultVerdict(error);
  }
  if (isWaiting(outcome)) pass.setStatus(nextWaits(pass.status, outcome.waits, pass.nowMs));
  else yield* endRun(pass, outcome);
}

/** A run that has ended has no open node and no live step, so it ends only when its last step has stopped. */
function* endRun(pass: Pass, done: Done): Work {
  const { nowMs } = pass;
  const { phase, message } = done;
  if (!pass.status.ending) endInside(pass, TOP, done);
  yield* pass.settle();
  const startedMs = pass.status.startedMs ?? nowMs;
  if (pass.nodes.tally(TOP).liveIds.size > 0) {
    const ending = pass.status.ending ?? { phase, message, sinceMs: nowMs };
    pass.setStatus({ ...nextWaits(pass.status, AWAIT_CHILDREN.waits, nowMs), startedMs, ending });
    return;
  }
  pass.setStatus({
    ...nextWaits(pass.status, [], nowMs),
    phase: phase === 'Skipped' || phase === 'Omitted' ? 'Succeeded' : phase,
    message,
    startedMs,
    // The clock may have been set back.
    finishedMs: Math.max(nowMs, startedMs),
    ending: undefined,
    claim: undefined,
  });
}
