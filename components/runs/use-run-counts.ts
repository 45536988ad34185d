import { useState } from 'react';
import type { PhaseCounts, RunFilter } from '@/lib/model/run-query';
import { useLiveValue } from '../live/use-topic';

/** Of all that match, in any phase. While a new query loads, the answer to the one before. */
export function useRunCounts(filter: RunFilter): PhaseCounts | undefined {
  const { value } = useLiveValue('runCounts', { ...filter, phases: undefined });
  const [shown, setShown] = useState(value);
  if (value && value !== shown) setShown(value);
  return shown;
}
