import { DAY_MS } from '@/lib/model/time';
import type { NodeId, RunNode } from '../model/node';
import { hasEnded, wasPassedOver } from '../model/phases';
import type { Progress } from '../model/progress';
import type { Run } from '../model/run';
import type { NodeTree } from '../model/tree';
import { isHoldUp, type WaitCause } from '../model/waits';
import { historyOf } from './attempts';
import type { Item } from './item';
import type { Outline } from './outline';
import { innerStatus, nodeStatus, type Status } from './status';
import { waitLabel } from './waits';

const TICK_STEPS_MS = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200,
].map((seconds) => seconds * 1000);

export interface Span {
  readonly startMs: number;
  readonly endMs: number;
}

export interface Segment extends Span {
  readonly kind: 'work' | 'wait';
  readonly status: Status;
  readonly label: string;
  /** What the step reported last, unless it has succeeded. */
  readonly progress?: Progress;
}

/** From the first thing that happened, before any retry, to the last. */
export function runSpan({ status, metadata, nodes }: Run, retired: readonly RunNode[], nowMs: number): Span {
  const createdMs = Date.parse(metadata.creationTimestamp);
  const starts = [
    ...[...nodes.all(), ...retired].map((node) => node.startedMs),
    ...(status.pastWaits ?? []).map((wait) => wait.sinceMs),
  ];
  const startMs = starts.reduce((a, b) => Math.min(a, b), status.startedMs ?? createdMs);
  return { startMs, endMs: Math.max(startMs + 1, status.finishedMs ?? nowMs) };
}

/** One segment for each attempt, and over them one for each wait, past or present. */
export function segmentsOf(nodes: NodeTree, retired: readonly RunNode[], node: RunNode, nowMs: number): Segment[] {
  if (wasPassedOver(node.phase) || node.reopened) return [];
  const tries = node.role === 'attempt' ? [node] : historyOf(nodes, retired, { id: node.id, node });
  const work = tries.flatMap((each, index): Segment | [] => {
    const hasNotBegun = each.phase === 'Pending' || (each.type === 'Suspend' && !hasEnded(each.phase));
    if (hasNotBegun) return [];
    const { status, label } = each === node ? innerStatus(nodes, each) : nodeStatus(each);
    return {
      kind: 'work',
      status,
      label: tries.length > 1 ? `Attempt ${index + 1}: ${label}` : label,
      progress: each.phase === 'Succeeded' ? undefined : each.progress,
      startMs: each.step?.runningMs ?? each.startedMs,
      endMs: each.finishedMs ?? nowMs,
    };
  });
  return [...work, ...[...new Set([node, ...tries])].flatMap((each) => waitSegments(ownWaits(nodes, each), nowMs))];
}

type Waits = Pick<RunNode, 'pastWaits' | 'waits'>;

/** A loop or template that has begun its steps is at work, though more of them queue for a slot. */
function ownWaits(nodes: NodeTree, node: RunNode): Waits {
  if (nodes.tally(node.id).children.all === 0) return node;
  const isOwn = ({ kind }: WaitCause): boolean => kind !== 'slot';
  return { pastWaits: node.pastWaits?.filter(isOwn), waits: node.waits?.filter(isOwn) };
}

export function waitSegments({ pastWaits = [], waits = [] }: Waits, nowMs: number): Segment[] {
  return [...pastWaits, ...waits.map((wait) => ({ ...wait, endedMs: nowMs }))].filter(isHoldUp).map((wait) => ({
    kind: 'wait',
    status: wait.kind === 'person' ? 'suspended' : 'waiting',
    label: waitLabel(wait),
    startMs: wait.sinceMs,
    endMs: wait.endedMs,
  }));
}

/** The chain of items that decided how long the run took: from the last to end, back through what each waited for. */
export function criticalPath(outline: Outline): ReadonlySet<NodeId> {
  const path = new Set<NodeId>();
  const follow = (siblings: readonly Item[]): void => {
    const byId = new Map(siblings.map((item) => [item.id, item]));
    let item = lastToEnd(siblings);
    while (item && !path.has(item.id)) {
      path.add(item.id);
      follow(outline.contents(item));
      item = lastToEnd(item.after.flatMap((id) => byId.get(id) ?? []));
    }
  };
  // The exit handler comes after the entrypoint without naming it, and other hooks run beside it.
  for (const item of outline.top()) if (!item.hook || item.hook === 'exit') follow([item]);
  return path;
}

function lastToEnd(items: readonly Item[]): Item | undefined {
  // A daemon lives until its template ends, but nothing waits for that.
  const endOf = ({ node }: Item): number => {
    if (!node) return -Infinity;
    if (node.daemon) return node.step?.runningMs ?? node.startedMs;
    return hasEnded(node.phase) ? (node.finishedMs ?? node.startedMs) : Number.MAX_SAFE_INTEGER;
  };
  const last = items.reduce<Item | undefined>((a, b) => (a && endOf(a) > endOf(b) ? a : b), undefined);
  return last?.node ? last : undefined;
}

/** Where a time lies: 0 at the span's start, 1 at its end. */
export function share(atMs: number, { startMs, endMs }: Span): number {
  return (atMs - startMs) / (endMs - startMs);
}

/** Round offsets from `originMs` within the range, at most `most` of them. */
export function ticksOf(range: Span, originMs: number, most: number): number[] {
  const leastStepMs = (range.endMs - range.startMs) / most;
  const stepMs = TICK_STEPS_MS.find((step) => step >= leastStepMs) ?? Math.ceil(leastStepMs / DAY_MS) * DAY_MS;
  const first = Math.ceil((range.startMs - originMs) / stepMs);
  const last = Math.floor((range.endMs - originMs) / stepMs);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * stepMs);
}

/** With every unit, since neighbouring ticks may differ only in the last. */
export function formatOffset(offsetMs: number): string {
  const [hours, minutes, seconds] = [
    Math.floor(offsetMs / 3_600_000),
    Math.floor(offsetMs / 60_000) % 60,
    (offsetMs % 60_000) / 1000,
  ];
  return [hours && `${hours}h`, minutes && `${minutes}m`, seconds && `${seconds}s`].filter(Boolean).join(' ') || '0s';
}

/** The range after zooming by `factor` about the point at `anchor`, from 0 to 1, kept within `whole`. */
export function zoomed(range: Span, whole: Span, factor: number, anchor: number): Span {
  const lengthMs = range.endMs - range.startMs;
  const nextMs = Math.min(whole.endMs - whole.startMs, Math.max(100, lengthMs / factor));
  const startMs = range.startMs + (lengthMs - nextMs) * anchor;
  return panned({ startMs, endMs: startMs + nextMs }, whole, 0);
}

export function panned(range: Span, whole: Span, byMs: number): Span {
  const shiftMs = Math.max(whole.startMs - range.startMs, Math.min(whole.endMs - range.endMs, byMs));
  return { startMs: range.startMs + shiftMs, endMs: range.endMs + shiftMs };
}
