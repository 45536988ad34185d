import type { NodeId } from '../model/node';
import { stepOf } from './attempts';
import { failuresAt } from './failures';
import { type Folds, isOpen } from './folds';
import type { Item } from './item';
import { stepPath } from './names';
import type { Outline } from './outline';

/** Each costs a search of its loop; the count on the folded row tells of any more. */
const SURFACED_FAILURES = 50;

export interface Filter {
  readonly text: string;
  readonly hideSucceeded: boolean;
}

export interface Row {
  readonly item: Item;
  /** From 0. */
  readonly depth: number;
  /** Absent if there is nothing inside. */
  readonly open?: boolean;
  /** With the steps around it, for a failure that shows through a fold. */
  readonly label: string;
}

/** The items that pass the filter, and those around them. `undefined` if there is no filter. */
export function matchingIds(outline: Outline, { text, hideSucceeded }: Filter): ReadonlySet<NodeId> | undefined {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && !hideSucceeded) return undefined;
  const ids = new Set<NodeId>();
  for (const item of outline.all()) {
    const { status, label } = outline.status(item);
    if (hideSucceeded && (status === 'succeeded' || status === 'skipped')) continue;
    const haystack = [item.label, item.templateName, item.node?.message, label].join('\n').toLowerCase();
    if (!words.every((word) => haystack.includes(word))) continue;
    for (let each: Item | undefined = item; each && !ids.has(each.id); each = each.parent) ids.add(each.id);
  }
  return ids;
}

export function canOpen(item: Item): boolean {
  return item.kind === 'template' || (item.kind === 'loop' && Boolean(item.size)) || (item.attempts ?? 0) > 1;
}

/** The rows of the tree and the timeline. A filter opens all that holds a match, unless the reader closed it. */
export function rowsOf(outline: Outline, folds: Folds, matching?: ReadonlySet<NodeId>): Row[] {
  const rows: Row[] = [];
  const add = (item: Item, depth: number): void => {
    if (matching && !matching.has(item.id)) return;
    const wanted = matching ? (folds.get(item.id) ?? true) : isOpen(item, folds);
    const open = canOpen(item) ? wanted : undefined;
    rows.push({ item, depth, open, label: item.label });
    if (open) for (const child of outline.children(item)) add(child, depth + 1);
    else if (open === false) rows.push(...surfacedFailures(outline, item, depth + 1));
  };
  for (const item of outline.top()) add(item, 0);
  return rows;
}

function surfacedFailures(outline: Outline, folded: Item, depth: number): Row[] {
  if (!folded.node || folded.kind === 'step') return [];
  const { nodes } = outline.run;
  return failuresAt(nodes, folded.node)
    .slice(0, SURFACED_FAILURES)
    .flatMap((node) => {
      const item = outline.find(stepOf(nodes, node).id);
      return item && item.id !== folded.id ? [{ item, depth, label: stepPath(nodes, node, folded.id) }] : [];
    });
}
