import { formatCount, formatDuration, plural } from '../format/quantities';
import type { RunNode } from '../model/node';
import { hasEnded, isFailure } from '../model/phases';
import type { NodeTree } from '../model/tree';
import { bodyOf } from './attempts';
import { type Estimates, usualMs } from './estimates';
import { failureText } from './explanation';
import { failuresAt } from './failures';
import type { Item } from './item';
import type { Outline } from './outline';
import { formatFraction, formatRate, formatTimeLeft, paceOf, progressOf } from './progress';
import { holdUpOf, nodeStatus } from './status';
import { describeIntervention, interventionsOn } from './step-actions';
import { describeWait, type WaitContext, waitLabel } from './waits';

export interface CaptionContext extends WaitContext {
  readonly estimates?: Estimates;
  /** For a card, which has room for four or five words. */
  readonly brief?: boolean;
}

/** The most useful thing to say about an item in one line; empty if its name and glyph say it all. */
export function captionOf(outline: Outline, item: Item, context: CaptionContext): string {
  const { nodes, metadata } = outline.run;
  const usual = usualMs(context.estimates, metadata.name, item.name);
  if (!item.node) return plannedCaption(item, outline.status(item).label === 'Not run' ? undefined : usual);
  if (item.node.type === 'TaskGroup' && item.node.declared) return loopCounts(nodes, item.node);
  const failures = item.kind === 'step' ? [] : failuresAt(nodes, item.node).filter((each) => each !== item.node);
  if (failures.length > 0) return `${plural(failures.length, 'step')} failed`;
  if (hasEnded(item.node.phase))
    return context.brief && item.node.phase === 'Omitted' ? 'Omitted' : endedCaption(nodes, item.node);
  const party = { namespace: metadata.namespace, workflow: metadata.name, nodeId: item.id };
  return openCaption(nodes, item.node, usual, { ...context, party });
}

/** A loop's items by state, failures first. */
function loopCounts(nodes: NodeTree, loop: RunNode): string {
  const { all, unsettled, succeeded, failed, errored, daemoned } = nodes.tally(loop.id).children;
  const counts = {
    failed: failed + errored,
    active: unsettled + daemoned,
    done: succeeded,
    skipped: all - unsettled - daemoned - succeeded - failed - errored,
    [hasEnded(loop.phase) ? 'not run' : 'queued']: (loop.declared ?? 0) - all,
  };
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `${formatCount(count)} ${word}`)
    .join(' · ');
}

function plannedCaption({ kind, size, call }: Item, usual: number | undefined): string {
  if (kind === 'loop') return size === undefined ? 'Loop of unknown size' : plural(size, 'item');
  if (call?.when) return `If ${call.when}`;
  return usual === undefined ? '' : `Usually ~${formatDuration(usual)}`;
}

function endedCaption(nodes: NodeTree, node: RunNode): string {
  const body = bodyOf(nodes, node);
  if (node.interrupted) return 'Stopped before it finished';
  if (isFailure(node.phase)) return failureText(isFailure(body.phase) ? body : node);
  if (node.reusedFrom !== undefined) return 'Reused from the original run';
  if (node.phase === 'Omitted') return 'Omitted: dependencies not met';
  const condition = falseCondition(node);
  if (condition) return `Skipped: ${condition} is false`;
  const last = interventionsOn([node, body]).at(-1);
  if (last) return describeIntervention(last).text;
  return node.phase === 'Succeeded' ? '' : (node.message ?? node.phase);
}

/** The `when` of a skipped node, with its values filled in. */
export function falseCondition({ message = '' }: RunNode): string | undefined {
  return /^when '(.*)' evaluated false$/s.exec(message)?.[1];
}

function openCaption(nodes: NodeTree, node: RunNode, usual: number | undefined, context: CaptionContext): string {
  const body = bodyOf(nodes, node);
  const wait = holdUpOf(node) ?? holdUpOf(body);
  if (wait) return context.brief && wait.kind !== 'timer' ? waitLabel(wait) : describeWait(wait, context);
  const { count } = progressOf(nodes, node);
  const pace = paceOf(nodes, node, context.nowMs);
  const leftMs = pace?.leftMs ?? (usual === undefined ? 0 : node.startedMs + usual - context.nowMs);
  const parts = [
    count && (body.progress ? formatFraction(count) : `${formatFraction(count)} steps`),
    pace && !context.brief && formatRate(pace),
    formatTimeLeft(leftMs),
  ];
  return parts.filter(Boolean).join(' · ') || nodeStatus(node).label;
}
