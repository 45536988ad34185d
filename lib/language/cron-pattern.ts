// Cron syntax as Kubernetes and Argo read it. No library for JavaScript has their `@every`, or their way with daylight
// saving: a time that the clocks skip does not come, and one that they repeat comes twice.
import { goDurationNs, SECOND_NS } from './duration';
import { explained, LanguageError, quoted } from './errors';
import { LIMITS } from './limits';
import { zoneNamed } from './time-zone';

interface CronField {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  /** Names of the values, from `min`. */
  readonly words?: readonly string[];
}

const MINUTE: CronField = { name: 'minute', min: 0, max: 59 };
const HOUR: CronField = { name: 'hour', min: 0, max: 23 };
const DAY: CronField = { name: 'day of the month', min: 1, max: 31 };
const MONTH: CronField = {
  name: 'month',
  min: 1,
  max: 12,
  words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '),
};
const WEEKDAY: CronField = { name: 'day of the week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') };

const DESCRIPTORS = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

export const TOO_MANY_SCHEDULES = `there are more than the limit of ${LIMITS.schedules} schedules`;

export interface CalendarPattern {
  /** Its five fields, with a descriptor written out. */
  readonly fields: string;
  readonly zone: string;
  readonly minutes: ReadonlySet<number>;
  readonly hours: ReadonlySet<number>;
  readonly days: ReadonlySet<number>;
  readonly months: ReadonlySet<number>;
  readonly weekdays: ReadonlySet<number>;
  /** Both fields of days are restricted, so a day need match only one. */
  readonly eitherDay: boolean;
}

export type Pattern = CalendarPattern | { readonly everyMs: number };

/** Throws a LanguageError that names the fault. A `CRON_TZ=` in the text goes before `timeZone`. */
export function parsePattern(text: string, timeZone: string): Pattern {
  return explained(
    () => `cannot read the schedule ${quoted(text)}`,
    () => {
      if (text.length > LIMITS.scheduleLength) {
        throw new LanguageError(`it is longer than the limit of ${LIMITS.scheduleLength} characters`);
      }
      const [, ownZone, rest = ''] = /^(?:(?:CRON_)?TZ=(\S*)\s+)?(.*)$/s.exec(text.trim()) ?? [];
      const zone = checkedZone(ownZone ?? timeZone);
      return /^@every\s/.test(rest) ? interval(rest.slice('@every'.length).trim()) : calendar(rest, zone);
    },
  );
}

function checkedZone(name: string): string {
  return zoneNamed(name) === name ? name : 'UTC';
}

function interval(text: string): Pattern {
  const ns = goDurationNs(text);
  if (ns === undefined || ns <= 0n) throw new LanguageError('@every takes a duration such as 90s or 1h30m');
  return { everyMs: Math.max(1, Number(ns / SECOND_NS)) * 1000 };
}

function calendar(text: string, zone: string): CalendarPattern {
  const fields = DESCRIPTORS.get(text) ?? text;
  if (fields.startsWith('@')) throw new LanguageError(`use one of ${[...DESCRIPTORS.keys()].join(', ')} or @every`);
  const parts = fields.split(/\s+/);
  if (parts.length !== 5) {
    throw new LanguageError('it must have five fields: minute, hour, day of the month, month and day of the week');
  }
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = parts;
  return {
    fields,
    zone,
    minutes: valuesOf(minute, MINUTE),
    hours: valuesOf(hour, HOUR),
    days: valuesOf(day, DAY),
    months: valuesOf(month, MONTH),
    weekdays: valuesOf(weekday, WEEKDAY),
    eitherDay: isRestricted(day) && isRestricted(weekday),
  };
}

function isRestricted(text: string): boolean {
  return !text.split(',').some((range) => /^[*?](\/1)?$/.test(range));
}

function valuesOf(text: string, field: CronField): Set<number> {
  const values = new Set<number>();
  for (const range of text.split(',')) {
    const [, any, from, to, step] = /^(?:([*?])|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(range) ?? [];
    const first = from === undefined ? field.min : numberOf(from, field);
    const isOpenEnded = any !== undefined || step !== undefined;
    const last = to === undefined ? (isOpenEnded ? field.max : first) : numberOf(to, field);
    const stride = Number(step ?? 1);
    if ((any ?? from) === undefined || first > last || stride === 0) {
      throw new LanguageError(`${quoted(range)} is not a range of the ${field.name}`);
    }
    for (let value = first; value <= last; value += stride) values.add(value);
  }
  return values;
}

function numberOf(text: string, { name, min, max, words = [] }: CronField): number {
  const value = /^\d+$/.test(text) ? Number(text) : min + words.indexOf(text.toLowerCase());
  if (value >= min && value <= max) return value;
  throw new LanguageError(`the ${name} must be from ${min} to ${max}, not ${quoted(text)}`);
}
