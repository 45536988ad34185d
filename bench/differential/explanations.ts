import type { Comparison, Difference } from './compare';
export function explanationOf(difference: Difference, comparison: Comparison): string | undefined {
  return undefined;
}
