// Argo's `resourcesDuration`: for each resource, what was asked for times the seconds for which it was held.

import type { Container, IntOrString } from '@/lib/model/pod';
import { parseQuantity } from './quantity';

const MEBIBYTE = 2 ** 20;
const ASSUMED: Readonly<Record<string, IntOrString>> = { cpu: '100m', memory: '100Mi' };
const UNITS: Readonly<Record<string, number>> = {
  memory: 100 * MEBIBYTE,
  storage: 10 * 1024 * MEBIBYTE,
  'ephemeral-storage': 10 * 1024 * MEBIBYTE,
};

export function resourcesDurationOf(
  containers: readonly Pick<Container, 'name' | 'resources'>[],
  facts: readonly { name: string; startedMs?: number; finishedMs?: number }[],
): Record<string, number> | undefined {
  const totals: Record<string, number> = {};
  for (const { name, resources } of containers) {
    const { startedMs, finishedMs } = facts.find((each) => each.name === name) ?? {};
    if (startedMs === undefined || finishedMs === undefined) continue;
    for (const [resource, amount] of Object.entries({ ...ASSUMED, ...resources?.limits, ...resources?.requests })) {
      const used = (parseQuantity(amount) / (UNITS[resource] ?? 1)) * ((finishedMs - startedMs) / 1000);
      totals[resource] = (totals[resource] ?? 0) + Math.floor(used);
    }
  }
  return Object.keys(totals).length > 0 ? totals : undefined;
}
