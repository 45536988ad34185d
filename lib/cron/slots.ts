// A slot is a moment at which a schedule asks for a run. It is always a whole second.

import { MINUTE_MS } from '@/lib/model/time';
import type { CalendarPattern, Pattern } from '../language/cron-pattern';
import { type Civil, civilOf, instantAtMs } from '../language/time-zone';

const DAY_MINUTES = 1440;
/** The 29th of February can be eight years away. */
const HORIZON_MS = 9 * 366 * DAY_MINUTES * MINUTE_MS;
const MIN_MONTH_DAYS = 28;
/** A skip towards midnight stops short by more than any daylight saving shifts the clock. */
const SHIFT_MARGIN_MINUTES = 180;

export interface Schedule {
  readonly patterns: readonly Pattern[];
  /** `@every` counts from here. */
  readonly anchorMs: number;
}

/** The first slot after that time; none if the schedule names a day that never comes. */
export function nextSlot({ patterns, anchorMs }: Schedule, afterMs: number): number | undefined {
  const nextMs = Math.min(
    ...patterns.map((pattern) =>
      'everyMs' in pattern
        ? anchorMs + (Math.floor((afterMs - anchorMs) / pattern.everyMs) + 1) * pattern.everyMs
        : nextOnCalendar(pattern, afterMs),
    ),
  );
  return Number.isFinite(nextMs) ? nextMs : undefined;
}

/** At most `limit` slots, after one time and up to another. */
export function slotsBetween(schedule: Schedule, afterMs: number, untilMs: number, limit: number): number[] {
  const slots: number[] = [];
  while (slots.length < limit) {
    const slotMs = nextSlot(schedule, slots.at(-1) ?? afterMs);
    if (slotMs === undefined || slotMs > untilMs) break;
    slots.push(slotMs);
  }
  return slots;
}

/** The last slot after one time and up to another, found without visiting all those before it. */
export function lastSlot(schedule: Schedule, afterMs: number, untilMs: number): number | undefined {
  for (let spanMs = 1000; ; spanMs *= 2) {
    const fromMs = Math.max(afterMs, untilMs - spanMs);
    const lastMs = slotsBetween(schedule, fromMs, untilMs, Number.POSITIVE_INFINITY).at(-1);
    if (lastMs !== undefined || fromMs === afterMs) return lastMs;
  }
}

/** Walks real time and looks at the wall clock, so that skipped and repeated hours need no rule of their own. */
function nextOnCalendar(pattern: CalendarPattern, afterMs: number): number {
  let ms = (Math.floor(afterMs / MINUTE_MS) + 1) * MINUTE_MS;
  while (ms < afterMs + HORIZON_MS) {
    const minutes = minutesWithoutSlot(pattern, civilOf({ ...instantAtMs(ms), zone: pattern.zone }));
    if (minutes === 0) return ms;
    ms += minutes * MINUTE_MS;
  }
  return Number.POSITIVE_INFINITY;
}

/** How far from this wall time there is surely no slot. Zero: it is one. */
function minutesWithoutSlot(pattern: CalendarPattern, { month, day, weekday, hour, minute }: Civil): number {
  const toNextHour = 60 - minute;
  const towardsMidnight = Math.max(toNextHour, DAY_MINUTES - SHIFT_MARGIN_MINUTES - hour * 60 - minute);
  if (!pattern.months.has(month)) return Math.max(towardsMidnight, (MIN_MONTH_DAYS - 1 - day) * DAY_MINUTES);
  const matches = [pattern.days.has(day), pattern.weekdays.has(weekday)];
  if (pattern.eitherDay ? !matches.includes(true) : matches.includes(false)) return towardsMidnight;
  if (!pattern.hours.has(hour)) return toNextHour;
  return Math.min(60, ...[...pattern.minutes].filter((each) => each >= minute)) - minute;
}
