import type { RunNode } from './node';

/** What the steps among these nodes have used, by resource. Nothing if none has reported any. */
export function totalResourcesDuration(nodes: Iterable<RunNode>): Record<string, number> | undefined {
  const totals = new Map<string, number>();
  for (const { step } of nodes) {
    for (const [name, used] of Object.entries(step?.resourcesDuration ?? {}))
      totals.set(name, (totals.get(name) ?? 0) + used);
  }
  return totals.size > 0 ? Object.fromEntries(totals) : undefined;
}
