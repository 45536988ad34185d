import { FRESH } from '@/lib/base/spread';
import { sameData } from '@/lib/model/json';
import { type Awaited, isHoldUp, type PastWait, type Wait } from '@/lib/model/waits';

/** Enough for a node's timeline, and few enough that a flapping step cannot swell the run. */
const PAST_WAITS_KEPT = 20;
const MIN_PAST_WAIT_MS = 100;

interface Waits {
  readonly waits?: readonly Wait[];
  readonly pastWaits?: readonly PastWait[];
}

function sameCause(a: Awaited, b: Awaited): boolean {
  if (a.kind === 'step' && b.kind === 'step') return a.state === b.state && a.hold?.kind === b.hold?.kind;
  const timeless = { sinceMs: undefined, untilMs: undefined };
  return sameData({ ...FRESH, ...a, ...timeless }, { ...FRESH, ...b, ...timeless });
}

/** A wait that goes on keeps its start; a hold-up that is over joins the past ones. */
export function nextWaits({ waits = [], pastWaits }: Waits, awaited: readonly Awaited[], nowMs: number): Waits {
  const over = waits
    .filter((wait) => isHoldUp(wait) && nowMs - wait.sinceMs >= MIN_PAST_WAIT_MS)
    .filter((wait) => !awaited.some((next) => sameCause(wait, next)))
    .map((wait) => ({ ...wait, untilMs: undefined, endedMs: nowMs }));
  const current = awaited.map((next) => ({
    ...FRESH,
    ...next,
    sinceMs: waits.find((wait) => sameCause(wait, next))?.sinceMs ?? nowMs,
  }));
  return {
    waits: current.length > 0 ? current : undefined,
    pastWaits: over.length > 0 ? [...(pastWaits ?? []), ...over].slice(-PAST_WAITS_KEPT) : pastWaits,
  };
}

export function earliest(times: Iterable<number | undefined>): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}

export function dueMs({ waits = [] }: Waits): number | undefined {
  return earliest(waits.map(({ untilMs }) => untilMs));
}
