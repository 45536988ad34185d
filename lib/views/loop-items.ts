import { plural } from '../format/quantities';
import { sameData } from '../model/json';
import { parseJson } from '../model/json-text';
import type { RunNode } from '../model/node';
import type { Run } from '../model/run';
import { type Item, LOOP_FOLD_SIZE } from './item';
import { itemAt, startedItem } from './make-item';
import { nodeIndexOf } from './node-index';

/** Items that have not started are listed one by one in a small loop, and as one `rest` in a large one. */
export function loopItems(run: Run, loop: Item): Item[] {
  const nodes = loop.node ? nodeIndexOf(run.nodes).children(loop.node.id) : [];
  let like: Item | undefined;
  const started = nodes.map((node) => {
    // Thousands of plain steps of one template differ only in their nodes.
    if (like?.node && isPlainStep(node) && isSameTemplate(node, like.node)) {
      return { ...like, id: node.id, name: node.name, label: node.displayName, node };
    }
    const item = startedItem(run, loop, node);
    if (isPlainStep(node) && item.kind === 'step') like = item;
    return item;
  });
  const taken = new Set(nodes.map(({ index }) => index));
  const { size = 0, call } = loop;
  if (size <= taken.size) return started;
  if (size > LOOP_FOLD_SIZE) {
    const left = size - taken.size;
    const rest = { id: `${loop.id}-rest`, name: `${loop.name}(…)`, label: plural(left, 'more item'), size: left };
    return [...started, { ...rest, kind: 'rest', parent: loop, after: [] }];
  }
  return Array.from({ length: size }, (_, index) => index).flatMap((index) => {
    if (taken.has(index)) return started.filter(({ node }) => node?.index === index);
    const suffix = `(${index}:${itemText(loop, index)})`;
    return itemAt(run, { name: loop.name + suffix, label: loop.label + suffix, parent: loop, call, invocation: call });
  });
}

function isPlainStep({ role, type }: RunNode): boolean {
  return role === 'child' && type !== 'Retry';
}

function isSameTemplate(a: RunNode, b: RunNode): boolean {
  return a.templateName === b.templateName && sameData(a.templateRef, b.templateRef);
}

/** As in a node's name, where the item is a plain value that is already known. */
function itemText({ node, call }: Item, index: number): string {
  const expanded = node?.items?.[index];
  const value: unknown = typeof expanded === 'string' ? parseJson(expanded) : call?.withItems?.[index];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '…';
}
