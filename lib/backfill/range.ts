// Which slots a range of dates holds.
import { DAY_MS, MINUTE_MS } from '@/lib/model/time';
import { scheduleOf, timeZoneOf } from '../cron/schedule';
import { type Schedule, slotsBetween } from '../cron/slots';
import { formatCount } from '../format/quantities';
import { civilOf, instantAtMs, instantOf, zoneNamed } from '../language/time-zone';
import { HeadwayError } from '../model/errors';
import type { CronWorkflow } from '../model/manifest';

/** A day of a schedule that fires every minute fits. */
const MAX_SLOTS = 2000;
/** Times before 1970 are negative, and cannot stand in a run's name. */
const FIRST_YEAR = 1971;

export interface DateRange {
  readonly from: string;
  readonly to: string;
}

/** The zone that its dates are read in: a `CRON_TZ=` if all its schedules share it, and otherwise its own. */
export function rangeZoneOf(cron: CronWorkflow): string {
  const zones = scheduleOf(cron).patterns.map((pattern) => ('zone' in pattern ? pattern.zone : timeZoneOf(cron)));
  const [shared, ...others] = new Set(zones);
  return shared && others.length === 0 ? shared : timeZoneOf(cron);
}

/** The slots that have come by `nowMs`. Both ends count whole. Throws Invalid if there are none, or too many. */
export function slotsInRange(schedule: Schedule, { from, to }: DateRange, zone: string, nowMs: number): number[] {
  const [first, last] = [wallSpanOf('from', from), wallSpanOf('to', to)];
  if (first.startMs >= last.endMs) throw new HeadwayError('Invalid', `the range ends at ${to}, before it starts`);
  const [startMs, endMs] = [momentOf(first.startMs, zone), momentOf(last.endMs, zone)];
  const slots = slotsBetween(schedule, startMs - 1, Math.min(endMs - 1, nowMs), MAX_SLOTS + 1);
  const range = `from ${from} to ${to}`;
  if (slots.length === 0) {
    throw new HeadwayError('Invalid', `the schedule has no slot ${range}${endMs > nowMs ? ' that has come yet' : ''}`);
  }
  if (slots.length > MAX_SLOTS) {
    const most = formatCount(MAX_SLOTS);
    throw new HeadwayError('Invalid', `a backfill takes at most ${most} slots, and there are more ${range}`);
  }
  return slots;
}

/** `2026-12-01`: the date on that zone's calendar. */
export function dateIn(zone: string, ms: number): string {
  return new Date(wallMsAt(zone, ms)).toISOString().slice(0, 10);
}

/** The day or the minute that the text names, as if the wall clock showed UTC. */
function wallSpanOf(field: string, text: string): { startMs: number; endMs: number } {
  const [, date, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d))?$/.exec(text) ?? [];
  const full = `${date}T${time ?? '00:00'}:00.000Z`;
  const wall = new Date(full);
  // Date reads the 30th of February as a day in March.
  if (wall.toJSON() !== full) {
    throw new HeadwayError('Invalid', `${field}: "${text}" is not a date, such as 2026-12-01 or 2026-12-01T06:30`);
  }
  if (wall.getUTCFullYear() < FIRST_YEAR)
    throw new HeadwayError('Invalid', `${field}: ${text} is before ${FIRST_YEAR}`);
  return { startMs: wall.getTime(), endMs: wall.getTime() + (time ? MINUTE_MS : DAY_MS) };
}

function wallMsAt(zone: string, ms: number): number {
  return ms + civilOf({ ...instantAtMs(ms), zone: zoneNamed(zone) }).offsetSeconds * 1000;
}

function momentOf(wallMs: number, zone: string): number {
  const { ns } = instantOf(civilOf(instantAtMs(wallMs)), zoneNamed(zone));
  const ms = Number(ns / 1_000_000n);
  // Where the clocks skip midnight, the day starts when they land.
  return ms + Math.max(0, wallMs - wallMsAt(zone, ms));
}
