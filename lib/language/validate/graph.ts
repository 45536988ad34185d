import type { Budget } from '../expr/budget';

/** Each node's dependencies, by index. */
export type Adjacency = readonly (readonly number[])[];

const BITS = 32;
const EDGES_PER_STEP = 16;

export interface Ordering {
  /** Every node after its dependencies, but for those that close a cycle. */
  order: number[];
  /** The first that was found, from a node back to that node. */
  cycle?: number[];
}

/** Depth first, on a stack of its own, since a chain of tasks can be longer than the call stack is deep. */
export function ordered(edges: Adjacency): Ordering {
  const result: Ordering = { order: [] };
  const state = new Map<number, 'open' | 'done'>();
  const stack: { node: number; next: number }[] = [];
  const enter = (node: number): void => {
    state.set(node, 'open');
    stack.push({ node, next: 0 });
  };
  for (const start of edges.keys()) {
    if (!state.has(start)) enter(start);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const dependency = edges[top.node]?.[top.next++];
      if (dependency === undefined) {
        state.set(top.node, 'done');
        result.order.push(top.node);
        stack.pop();
      } else if (!state.has(dependency)) enter(dependency);
      else if (state.get(dependency) === 'open' && !result.cycle) {
        const trail = stack.map(({ node }) => node);
        result.cycle = [...trail.slice(trail.indexOf(dependency)), dependency];
      }
    }
  }
  return result;
}

function spread(reach: Int32Array, nodes: readonly number[], dependencies: readonly number[]): void {
  for (let edge = 0; edge < nodes.length; edge++) {
    const node = nodes[edge] ?? 0;
    reach[node] = (reach[node] ?? 0) | (reach[dependencies[edge] ?? 0] ?? 0);
  }
}

/** The pairs in which `node` does not depend on `ancestor`, however indirectly. One walk answers for 32 ancestors. */
export function unrelated<Pair extends { node: number; ancestor: number }>(
  edges: Adjacency,
  order: readonly number[],
  pairs: readonly Pair[],
  budget: Budget,
): Pair[] {
  const byAncestor = new Map<number, Pair[]>();
  for (const pair of pairs) {
    const group = byAncestor.get(pair.ancestor) ?? [];
    byAncestor.set(pair.ancestor, group);
    group.push(pair);
  }
  const groups = [...byAncestor];
  if (groups.length === 0) return [];
  // Flat, since they are walked many times.
  const [nodes, dependencies]: [number[], number[]] = [[], []];
  for (const node of order) {
    for (const dependency of edges[node] ?? []) {
      nodes.push(node);
      dependencies.push(dependency);
    }
  }
  const failed: Pair[][] = [];
  for (let first = 0; first < groups.length; first += BITS) {
    const batch = groups.slice(first, first + BITS);
    const reach = new Int32Array(edges.length);
    for (const [bit, [ancestor]] of batch.entries()) reach[ancestor] = 1 << bit;
    budget.spend(nodes.length / EDGES_PER_STEP);
    spread(reach, nodes, dependencies);
    failed.push(...batch.map(([, group], bit) => group.filter(({ node }) => !((reach[node] ?? 0) & (1 << bit)))));
  }
  return failed.flat();
}

const CYCLE_SHOWN = 20;

export function cycleMessage(names: readonly (string | undefined)[]): string {
  const shown = names.length > CYCLE_SHOWN ? [...names.slice(0, CYCLE_SHOWN - 2), '…', names.at(-1)] : names;
  return `dependency cycle: ${shown.join(' → ')} (each waits for the next)`;
}
