import { formatDuration, formatElapsed } from '../format/quantities';
import { isStep, type NodeId } from '../model/node';
import { hasEnded, wasPassedOver } from '../model/phases';
import type { LockState } from '../model/waits';
import { bodyOf } from './attempts';
import { captionOf } from './caption';
import { type Estimates, usualMs } from './estimates';
import { failuresAt } from './failures';
import type { Item } from './item';
import type { Outline } from './outline';
import { formatFraction, progressOf } from './progress';
import type { RetryMarks } from './retry-preview';
import { canOpen } from './rows';
import type { Status } from './status';

/** An estimate never looks finished. */
const MAX_ESTIMATED_FRACTION = 0.95;

export interface ViewSource {
  readonly outline: Outline;
  readonly selected?: Item;
  /** Set while there is a filter. */
  readonly matching?: ReadonlySet<NodeId>;
  readonly estimates?: Estimates;
  /** Set while something in the run holds a lock or waits for one. */
  readonly locks?: readonly LockState[];
  readonly marks?: RetryMarks;
}

/** All that a card or a row shows of an item. Every field is a plain value, so that two views are cheap to compare. */
export interface ItemView extends Pick<Item, 'id' | 'label' | 'kind' | 'templateName' | 'hook' | 'attempts'> {
  /** A loop's items go by its name. */
  readonly ownName: string;
  readonly status: Status;
  readonly statusLabel: string;
  readonly caption: string;
  readonly duration: string;
  readonly fraction: number;
  readonly fractionText?: string;
  readonly isEstimate: boolean;
  readonly hasFailure: boolean;
  readonly isAttempt: boolean;
  readonly isCached: boolean;
  readonly isSelected: boolean;
  /** Outside the filter, or outside the retry that is being previewed. */
  readonly isFaded: boolean;
  readonly canOpen: boolean;
  readonly mark?: ReturnType<RetryMarks['get']>;
}

/** It failed, or something inside it did. */
export function hasFailure(outline: Outline, { node }: Item): boolean {
  return node !== undefined && failuresAt(outline.run.nodes, node).length > 0;
}

export function viewOf(source: ViewSource, item: Item, { nowMs, brief }: { nowMs: number; brief: boolean }): ItemView {
  const { outline, selected, matching, estimates, locks, marks } = source;
  const { id, label, kind, templateName, hook, attempts, node, parent } = item;
  const { nodes, metadata } = outline.run;
  const { status, label: statusLabel } = outline.status(item);
  const { fraction, count } = progressOf(nodes, node);
  // A step that reports nothing is shown as far as it would be if it took as long as usual.
  const body = node && bodyOf(nodes, node);
  const usual = body && isStep(body) && status === 'running' && !count && usualMs(estimates, metadata.name, item.name);
  return {
    id,
    label,
    kind,
    templateName,
    hook,
    attempts,
    status,
    statusLabel,
    ownName: parent?.kind === 'loop' ? parent.label : label,
    caption: captionOf(outline, item, { nowMs, estimates, locks, brief }),
    duration: durationOf(item, nowMs),
    fraction: usual ? Math.min(MAX_ESTIMATED_FRACTION, (nowMs - body.startedMs) / usual) : fraction,
    fractionText: count && formatFraction(count),
    isEstimate: Boolean(usual),
    hasFailure: hasFailure(outline, item),
    isAttempt: node?.role === 'attempt',
    isCached: node?.memo?.hit === true,
    isSelected: selected?.id === id,
    isFaded: matching?.has(id) === false || marks?.has(id) === false,
    canOpen: canOpen(item),
    mark: marks?.get(id),
  };
}

function durationOf({ node }: Item, nowMs: number): string {
  if (!node || node.reopened || wasPassedOver(node.phase)) return '';
  if (!hasEnded(node.phase)) return formatElapsed(nowMs - node.startedMs);
  return formatDuration((node.finishedMs ?? node.startedMs) - node.startedMs);
}
