// A slot is a moment at which a schedule asks for a run. It is always a whole second.

import type { Pattern } from '../language/cron-pattern';
import { calendarSlots } from './calendar';

export interface Schedule {
  readonly patterns: readonly Pattern[];
  /** `@every` counts from here. */
  readonly anchorMs: number;
}

function* intervalSlots(everyMs: number, anchorMs: number, afterMs: number): Generator<number, void> {
  for (let count = Math.floor((afterMs - anchorMs) / everyMs) + 1; ; count++) yield anchorMs + count * everyMs;
}

/** The slots of all its patterns, in order and each once. */
function* slotsAfter({ patterns, anchorMs }: Schedule, afterMs: number): Generator<number, void> {
  const sources = patterns.map((pattern) => {
    const slots =
      'everyMs' in pattern ? intervalSlots(pattern.everyMs, anchorMs, afterMs) : calendarSlots(pattern, afterMs);
    return { slots, nextMs: afterMs };
  });
  for (let lastMs = afterMs; ; ) {
    let firstMs = Number.POSITIVE_INFINITY;
    for (const source of sources) {
      if (source.nextMs === lastMs) source.nextMs = source.slots.next().value ?? Number.POSITIVE_INFINITY;
      firstMs = Math.min(firstMs, source.nextMs);
    }
    if (!Number.isFinite(firstMs)) return;
    lastMs = firstMs;
    yield firstMs;
  }
}

/** The first slot after that time; none if the schedule names a day that never comes. */
export function nextSlot(schedule: Schedule, afterMs: number): number | undefined {
  return slotsBetween(schedule, afterMs, Number.POSITIVE_INFINITY, 1)[0];
}

/** At most `limit` slots, after one time and up to another. */
export function slotsBetween(schedule: Schedule, afterMs: number, untilMs: number, limit: number): number[] {
  const slots: number[] = [];
  if (limit < 1) return slots;
  for (const slotMs of slotsAfter(schedule, afterMs)) if (slotMs > untilMs || slots.push(slotMs) >= limit) break;
  return slots;
}

/** The last slot after one time and up to another, found by halving. */
export function lastSlot(schedule: Schedule, afterMs: number, untilMs: number): number | undefined {
  const [firstMs, secondMs] = slotsBetween(schedule, afterMs, untilMs, 2);
  if (secondMs === undefined) return firstMs;
  const middleMs = Math.floor((secondMs + untilMs) / 2);
  return lastSlot(schedule, middleMs, untilMs) ?? lastSlot(schedule, secondMs, middleMs) ?? secondMs;
}
