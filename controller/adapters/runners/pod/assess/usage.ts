// Argo's `resourcesDuration`: for each resource, what was asked for times the seconds for which it was held.

import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import type { IntOrString } from '@/lib/model/pod';
import { parseQuantity } from '../../quantity';
import type { ContainerFacts } from './evidence';

const MEBIBYTE = 2 ** 20;
const ASSUMED: Readonly<Record<string, IntOrString>> = { cpu: '100m', memory: '100Mi' };
const UNITS: Readonly<Record<string, number>> = {
  memory: 100 * MEBIBYTE,
  storage: 10 * 1024 * MEBIBYTE,
  'ephemeral-storage': 10 * 1024 * MEBIBYTE,
};

export function resourcesDurationOf(
  containers: readonly PodContainer[],
  facts: readonly ContainerFacts[],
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
