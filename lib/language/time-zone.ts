import { DAY_MS } from '@/lib/model/time';
import { cachedByText } from './cache';
import { MILLISECOND_NS, SECOND_NS } from './duration';
import { LanguageError, quoted } from './errors';

const LATEST_MS = 8e15;
/** Go's zero time, from which it also rounds. */
export const YEAR_ONE_NS = -62_135_596_800n * SECOND_NS;

/** A name in the IANA database, or a fixed offset that may have an abbreviation. */
export type Zone = string | { readonly offsetSeconds: number; readonly name: string };

export interface Instant {
  readonly ns: bigint;
  readonly zone: Zone;
}

/** What a calendar and a clock on the wall show. */
export interface WallClock {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export interface Civil extends WallClock {
  weekday: number;
  yearDay: number;
  offsetSeconds: number;
  zoneName: string;
}

const offsetFormat = cachedByText((timeZone) => {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new LanguageError(`unknown time zone ${quoted(timeZone)}`);
  }
});
const nameFormat = cachedByText((timeZone) => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'short' }));

/** `Local` is UTC, so that a workflow means the same on every machine. */
export function zoneNamed(name: string): Zone {
  if (name === '' || name === 'Local' || name === 'UTC') return 'UTC';
  offsetFormat(name);
  return name;
}

function zonePart(format: Intl.DateTimeFormat, ms: number): string {
  return format.formatToParts(ms).find((part) => part.type === 'timeZoneName')?.value ?? '';
}

export function offsetSecondsAt(zone: Zone, ms: number): number {
  if (typeof zone !== 'string') return zone.offsetSeconds;
  if (zone === 'UTC') return 0;
  // `1/1/2026, GMT+05:45`. Asking for its parts takes four times as long.
  const [, offset = ''] = offsetFormat(zone).format(inRange(ms)).split('GMT');
  const [hours = 0, minutes = 0, seconds = 0] = (offset.match(/\d+/g) ?? []).map(Number);
  return (/[-−]/.test(offset) ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

function zoneNameAt(zone: Zone, ms: number): string {
  if (typeof zone !== 'string') return zone.name;
  const name = zone === 'UTC' ? zone : zonePart(nameFormat(zone), ms);
  return /\d/.test(name) ? '' : name;
}

function inRange(ms: number): number {
  if (Math.abs(ms) <= LATEST_MS) return ms;
  throw new LanguageError('the date is out of range');
}

export function civilOf({ ns, zone }: Instant): Civil {
  const nanosecond = ((ns % SECOND_NS) + SECOND_NS) % SECOND_NS;
  const ms = inRange(Number((ns - nanosecond) / MILLISECOND_NS));
  const offsetSeconds = offsetSecondsAt(zone, ms);
  const wall = new Date(ms + offsetSeconds * 1000);
  return {
    year: wall.getUTCFullYear(),
    month: wall.getUTCMonth() + 1,
    day: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    second: wall.getUTCSeconds(),
    nanosecond: Number(nanosecond),
    weekday: wall.getUTCDay(),
    yearDay: (wall.getTime() - new Date(wall).setUTCMonth(0, 1)) / DAY_MS + 1,
    offsetSeconds,
    zoneName: zoneNameAt(zone, ms),
  };
}

/** Fields past their range carry over, so the 32nd of January is the 1st of February. */
export function instantOf(wall: WallClock, zone: Zone): Instant {
  const date = new Date(0);
  date.setUTCFullYear(wall.year, wall.month - 1, wall.day);
  const wallMs = inRange(date.setUTCHours(wall.hour, wall.minute, wall.second));
  const guessMs = wallMs - offsetSecondsAt(zone, wallMs) * 1000;
  const ms = wallMs - offsetSecondsAt(zone, guessMs) * 1000;
  return { ns: BigInt(ms) * MILLISECOND_NS + BigInt(wall.nanosecond), zone };
}

export function instantAtMs(ms: number): Instant {
  return { ns: BigInt(Math.floor(inRange(ms))) * MILLISECOND_NS, zone: 'UTC' };
}
