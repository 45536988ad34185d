// The slots of a pattern of five fields. The calendar is searched by arithmetic, and the time zone, which is slow to
// ask, is asked only around the start of the search and around what it finds.

import { DAY_MS, MINUTE_MS } from '@/lib/model/time';
import type { CalendarPattern } from '../language/cron-pattern';
import { offsetSecondsAt } from '../language/time-zone';

const HOUR_MINUTES = 60;
const DAY_MINUTES = DAY_MS / MINUTE_MS;
/** The 29th of February can be eight years away. */
const HORIZON_MINUTES = 9 * 366 * DAY_MINUTES;
const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/**
 * Takes real time in stretches of one offset, so that skipped and repeated hours need no rule of their own. Times are
 * minutes since 1970. No zone has shifted its clocks by more than a day, or there and back within one.
 */
export function* calendarSlots(pattern: CalendarPattern, afterMs: number): Generator<number, void> {
  if (!hasDay(pattern)) return;
  const offsetAt = (minute: number): number => Math.floor(offsetSecondsAt(pattern.zone, minute * MINUTE_MS) / 60);
  let from = Math.floor(afterMs / MINUTE_MS) + 1;
  for (let horizon = from + HORIZON_MINUTES; from < horizon; ) {
    const offset = offsetAt(from);
    const shift = firstWhere((minute) => offsetAt(minute) !== offset, from, from + DAY_MINUTES);
    const end = shift ?? from + DAY_MINUTES;
    let slot = firstOnWall(pattern, from + offset) - offset;
    // Clocks that go back soon after a slot repeat it, so only a day without any can be followed by a leap.
    const onward = slot < end ? end : Math.max(end, slot - DAY_MINUTES);
    for (; slot < end; slot = firstOnWall(pattern, slot + 1 + offset) - offset) {
      horizon = slot + HORIZON_MINUTES;
      yield slot * MINUTE_MS;
    }
    from = shift ?? onward;
  }
}

/** `0 0 30 2 *` has none. */
function hasDay({ eitherDay, days, months }: CalendarPattern): boolean {
  const firstDay = Math.min(...days);
  return eitherDay || LONGEST_MONTHS.some((length, index) => months.has(index + 1) && firstDay <= length);
}

/** The first number after `low` and up to `high` that passes a test, which all later ones pass too. */
function firstWhere(test: (value: number) => boolean, low: number, high: number): number | undefined {
  if (!test(high)) return undefined;
  let [before, first] = [low, high];
  while (first - before > 1) {
    const middle = Math.floor((before + first) / 2);
    if (test(middle)) first = middle;
    else before = middle;
  }
  return first;
}

function matchesDay({ eitherDay, days, weekdays }: CalendarPattern, wall: Date): boolean {
  const [byDate, byWeekday] = [days.has(wall.getUTCDate()), weekdays.has(wall.getUTCDay())];
  return eitherDay ? byDate || byWeekday : byDate && byWeekday;
}

/** The first minute from this one that matches, on a clock that never shifts. */
function firstOnWall(pattern: CalendarPattern, from: number): number {
  const wall = new Date(from * MINUTE_MS);
  // A time past the range of dates is NaN, which ends the loop.
  while (!Number.isNaN(wall.getTime())) {
    if (!pattern.months.has(wall.getUTCMonth() + 1)) {
      wall.setUTCMonth(wall.getUTCMonth() + 1, 1);
      wall.setUTCHours(0, 0);
    } else if (!matchesDay(pattern, wall)) wall.setUTCHours(24, 0);
    else if (!pattern.hours.has(wall.getUTCHours())) wall.setUTCMinutes(HOUR_MINUTES);
    else {
      let minute = wall.getUTCMinutes();
      while (minute < HOUR_MINUTES && !pattern.minutes.has(minute)) minute += 1;
      wall.setUTCMinutes(minute);
      if (minute < HOUR_MINUTES) return wall.getTime() / MINUTE_MS;
    }
  }
  return Number.POSITIVE_INFINITY;
}
