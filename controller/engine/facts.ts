// Facts are folded in before anything that can fail: nothing here needs the spec.

import type { StepReport } from '@/controller/ports/runner';
import { FRESH } from '@/lib/base/spread';
import { wasSkippedByHand } from '@/lib/model/intervention';
import { type NodeId, type RunNode, type StepFacts, TOP } from '@/lib/model/node';
import { type FinalRunPhase, hasEnded } from '@/lib/model/phases';
import { templateOf } from '@/lib/model/templates';
import { finish } from './ending';
import { faultVerdict } from './fault';
import { withLogsOf } from './given-outputs';
import { isResultMeasured } from './nodes/result-readers';
import type { Pass } from './pass';
import { isTruncated, TruncatedResultError, withBoundedResult } from './scope/truncated-result';
import type { Done } from './types';

const BEFORE_PLACEMENT: readonly (string | undefined)[] = ['slot', 'scheduling', 'quota'];

export function foldGrant(pass: Pass, nodeId: NodeId): void {
  const claim = nodeId === TOP ? pass.status.claim : pass.nodes.get(nodeId)?.claim;
  if (!claim) return;
  if (nodeId === TOP) pass.setStatus({ claim: { ...claim, held: true } });
  else pass.update(nodeId, { claim: { ...claim, held: true } });
  pass.wake(nodeId, 'all');
}

export function foldReport(pass: Pass, report: StepReport): void {
  const { attempt, phase } = report;
  if (attempt.run.uid !== pass.run.metadata.uid) return;
  const node = pass.nodes.get(attempt.nodeId);
  const current = node?.epoch === attempt.epoch ? node : undefined;
  if (!current?.step || hasEnded(current.phase)) {
    // A late report, or one from before a retry, changes nothing. Its pod or folder still has to be removed.
    const isOver = current ? hasEnded(current.phase) : attempt.epoch < pass.status.epoch;
    if (isOver) pass.effects.push({ kind: hasEnded(phase) ? 'release' : 'stop', attempt });
    return;
  }
  noteRuntime(pass, report);
  const facts = { step: nextFacts(pass, current.step, report), progress: nextProgress(pass, current, report) };
  foldContainers(pass, current, report);
  if (hasEnded(phase)) {
    pass.update(current.id, facts);
    endStep(pass, current, verdictOf(current, phase, report), report);
    return;
  }
  const ready = report.ready === true && phase === 'Running';
  const runs = current.phase === 'Running' || (current.daemon ? ready : phase === 'Running');
  const daemoned = current.daemon && runs ? true : undefined;
  const served = current.role === 'attempt' ? undefined : daemoned;
  pass.update(current.id, { ...facts, phase: runs ? 'Running' : 'Pending', daemoned, served });
  pass.wake(current.id);
}

function noteRuntime(pass: Pass, { runtime }: StepReport): void {
  const { runtimes = [] } = pass.status;
  if (runtime && !runtimes.includes(runtime)) pass.setStatus({ runtimes: [...runtimes, runtime] });
}

/** A report that says less than an earlier one takes nothing back. */
function nextFacts({ nowMs }: Pass, known: StepFacts, report: StepReport): StepFacts {
  const placed = report.exists && !BEFORE_PLACEMENT.includes(report.hold?.kind);
  return {
    ...FRESH,
    ...known,
    seen: known.seen || report.exists || undefined,
    placedMs: known.placedMs ?? (placed ? nowMs : undefined),
    runningMs: known.runningMs ?? report.runningMs ?? (report.phase === 'Running' ? nowMs : undefined),
    hold: report.hold,
    runtime: report.runtime ?? known.runtime,
    image: report.image ?? known.image,
    ip: report.ip ?? known.ip,
    host: report.host ?? known.host,
    warnings: report.warnings ?? known.warnings,
    resourcesDuration: report.resourcesDuration ?? known.resourcesDuration,
  };
}

function nextProgress({ nowMs }: Pass, { progress: known }: RunNode, { progress }: StepReport): RunNode['progress'] {
  if (!progress || (progress.done === known?.done && progress.total === known.total)) return known;
  return { done: progress.done, total: progress.total, atMs: nowMs };
}

function verdictOf(node: RunNode, phase: FinalRunPhase, { message }: StepReport): Done {
  if (node.ending) return { phase: node.ending.phase, message: node.ending.message, interrupted: node.interrupted };
  if (node.daemon && phase === 'Succeeded')
    return { phase: 'Failed', message: 'The daemon exited by itself (exit code 0)' };
  return { phase, message };
}

function endStep(pass: Pass, node: RunNode, done: Done, report: StepReport): void {
  for (const container of pass.nodes.pick(pass.nodes.tally(node.id).liveIds)) finish(pass, container.id, done);
  // Only what a container prints is cut. For the other types of template, the runner refuses a result that is too long.
  const prints = node.type === 'Pod' && !templateOf(pass.run, pass.nodes, node)?.template.data;
  const reported = prints ? withBoundedResult(report.outputs) : report.outputs;
  const outputs = wasSkippedByHand(node) ? withLogsOf(reported, node.outputs) : reported;
  const breaksMetric = done.phase === 'Succeeded' && isTruncated(outputs) && isResultMeasured(pass.run, node);
  const verdict = breaksMetric ? faultVerdict(new TruncatedResultError("a metric's outputs.result")) : done;
  finish(pass, node.id, { ...FRESH, ...verdict, outputs }, Math.min(report.finishedMs ?? pass.nowMs, pass.nowMs));
  pass.effects.push({ kind: 'release', attempt: report.attempt });
}

function foldContainers(pass: Pass, pod: RunNode, { containers = {} }: StepReport): void {
  for (const [name, { phase, message, startedMs, finishedMs }] of Object.entries(containers)) {
    const node = pass.nodes.named(`${pod.name}.${name}`);
    if (node?.parentId !== pod.id || hasEnded(node.phase)) continue;
    pass.update(node.id, { startedMs: startedMs ?? node.startedMs });
    if (hasEnded(phase)) finish(pass, node.id, { phase, message }, finishedMs);
    else if (phase === 'Running') pass.update(node.id, { phase });
    pass.wake(node.id);
  }
}
