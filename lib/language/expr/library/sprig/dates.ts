import { formatDuration, goDurationNs, HOUR_NS, MINUTE_NS, SECOND_NS } from '../../../duration';
import { LanguageError, quoted } from '../../../errors';
import { formatTime, RFC3339 } from '../../../time-layout';
import { parseTime } from '../../../time-parse';
import { YEAR_ONE_NS, zoneNamed } from '../../../time-zone';
import { Duration, Time, type Value } from '../../value';
import { floorTo } from '../methods';
import { now } from '../shared';
import { anything, type CallContext, contextual, type FunctionTable, fn, text, time } from '../signature';
import { looseInt } from './casts';

const DAY_NS = 24n * HOUR_NS;
const ISO_DATE = '2006-01-02';
const ROUND_UNITS = [
  ['y', 365n * DAY_NS],
  ['mo', 30n * DAY_NS],
  ['d', DAY_NS],
  ['h', HOUR_NS],
  ['m', MINUTE_NS],
  ['s', SECOND_NS],
] as const;

/**
 * A time, or seconds since 1970. Sprig takes anything else for the present; we first try text as RFC 3339, so that
 * `sprig.date('2006', workflow.creationTimestamp)` means what it says.
 */
function instantNs(context: CallContext, value: Value): bigint {
  if (value instanceof Time) return value.ns;
  if (typeof value === 'bigint') return value * SECOND_NS;
  return ((typeof value === 'string' ? parseTime(RFC3339, value) : undefined) ?? now(context)).ns;
}

function dateInZone(context: CallContext, layout: string, date: Value, zone = 'UTC'): string {
  return formatTime(layout, { ns: instantNs(context, date), zone: zoneNamed(zone) });
}

function moved(ns: bigint, from: Time): Time {
  return new Time({ ns: from.ns + ns, zone: from.zone });
}

function refuse(written: string, wanted: string): never {
  throw new LanguageError(`${quoted(written)} is not ${wanted}`);
}

function roughDuration(context: CallContext, value: Value): string {
  let ns = value instanceof Duration ? value.ns : 0n;
  if (typeof value === 'string') ns = goDurationNs(value) ?? 0n;
  if (value instanceof Time) ns = now(context).ns - value.ns;
  const size = ns < 0n ? -ns : ns;
  const [unit, unitNs] = ROUND_UNITS.find(([, each]) => size > each) ?? [];
  return unitNs ? `${size / unitNs}${unit}` : '0s';
}

const inZone = contextual([text, anything, text], dateInZone);
const dateModify = fn([text, time], (by, from) => moved(goDurationNs(by) ?? 0n, from));
const mustDateModify = fn([text, time], (by, from) => moved(goDurationNs(by) ?? refuse(by, 'a duration'), from));

export const DATES: FunctionTable = {
  now: contextual([], now),
  date: contextual([text, anything], dateInZone),
  dateInZone: inZone,
  date_in_zone: inZone,
  htmlDate: contextual([anything], (context, date) => dateInZone(context, ISO_DATE, date)),
  htmlDateInZone: contextual([anything, text], (context, date, zone) => dateInZone(context, ISO_DATE, date, zone)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: fn([text, text], (layout, s) => new Time(parseTime(layout, s) ?? { ns: YEAR_ONE_NS, zone: 'UTC' })),
  mustToDate: fn([text, text], (layout, s) => new Time(parseTime(layout, s) ?? refuse(s, `a date like ${layout}`))),
  unixEpoch: fn([time], ({ ns }) => String(floorTo(ns, SECOND_NS) / SECOND_NS)),
  ago: contextual([anything], (context, date) =>
    formatDuration(floorTo(now(context).ns - instantNs(context, date) + SECOND_NS / 2n, SECOND_NS)),
  ),
  duration: fn([looseInt], (seconds) => formatDuration(seconds * SECOND_NS)),
  durationRound: contextual([anything], roughDuration),
};
