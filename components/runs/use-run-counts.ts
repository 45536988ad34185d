import type { FacetRequest, FacetValues } from '@/lib/live/topics';
import { RUN_PHASES } from '@/lib/model/phases';
import type { PhaseCounts, RunFilter } from '@/lib/model/run-query';
import { useLiveValue } from '../live/use-topic';
import { useLastValue } from '../ui/use-last-value';

/** Of all that match, in any phase. An age moves on with the clock, so the last answer stands while `scope` does. */
export function useRunCounts(filter: RunFilter, scope: string): PhaseCounts | undefined {
  return useLastValue(useLiveValue('runCounts', { ...filter, phases: undefined }).value, scope);
}

export function totalOf(counts: PhaseCounts | undefined, { phases = RUN_PHASES }: RunFilter): number | undefined {
  return counts && [...new Set(phases)].reduce((sum, phase) => sum + counts[phase], 0);
}

export function useFacet(request: FacetRequest | undefined, scope: string): FacetValues | undefined {
  return useLastValue(useLiveValue('runFacet', request).value, scope);
}
