import { useMemo } from 'react';
import { nextFirings } from '@/lib/cron/schedule';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { StatusView } from '@/lib/views/status';
import { useClock } from '../live/use-now';

/** Why a schedule will not fire; `undefined` if it will. */
export function inactiveStatus({ spec, status }: CronWorkflow): StatusView | undefined {
  if (status?.conditions?.some(({ type }) => type === 'SpecError')) return { status: 'error', label: 'Invalid' };
  if (status?.phase === 'Stopped') return { status: 'stopped', label: 'Stopped' };
  return spec.suspend ? { status: 'suspended', label: 'Suspended' } : undefined;
}

export function useNextFirings(cron: CronWorkflow, count: number): number[] {
  // Computing a slot is expensive, so it is redone only when the next one is due.
  const nextAfter = useMemo(() => cachedNext(cron), [cron]);
  const nextMs = useClock(nextAfter);
  return useMemo(() => (Number.isFinite(nextMs) ? nextFirings(cron, nextMs - 1, count) : []), [cron, nextMs, count]);
}

function cachedNext(cron: CronWorkflow): (nowMs: number) => number {
  let nextMs = Number.NEGATIVE_INFINITY;
  return (nowMs) => {
    if (nowMs >= nextMs) nextMs = nextFirings(cron, nowMs, 1)[0] ?? Number.POSITIVE_INFINITY;
    return nextMs;
  };
}
