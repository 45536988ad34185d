import { hasTags } from '@/lib/language/tags';
import { isBoundary, type RunNode } from '@/lib/model/node';
import { callsOf, type Template } from '@/lib/model/template';
import { fillFor } from '../scope';
import type { Reader } from '../scope/globals';
import { NodeFault } from '../types';

const isComputed = new WeakMap<Template, boolean>();

function hasComputedCalls(template: Template): boolean {
  const answer =
    isComputed.get(template) ??
    callsOf(template).some(({ name, depends = '', dependencies = [] }) =>
      [name, depends, ...dependencies].some(hasTags),
    );
  isComputed.set(template, answer);
  return answer;
}

/** Names and dependencies that hold tags are filled in once, as the node starts, so that they cannot change under it. */
export function withComputedCalls(reader: Reader, node: RunNode, template: Template): RunNode {
  if (!isBoundary(node) || !hasComputedCalls(template)) return node;
  const written = callsOf(template).map(({ name, depends, dependencies }) => ({ name, depends, dependencies }));
  const calls = fillFor(reader, node, written);
  const names = new Set<string>();
  for (const { name } of calls) {
    if (names.has(name)) throw new NodeFault(`two steps or tasks are named '${name}' once their tags are filled in`);
    names.add(name);
  }
  return { ...node, calls };
}
