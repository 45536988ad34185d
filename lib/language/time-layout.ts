// Go writes a date format as the way one reference moment, Mon Jan 2 15:04:05 MST 2006, would look in it.
import { type Civil, civilOf, type Instant } from './time-zone';

export const RFC3339 = '2006-01-02T15:04:05Z07:00';
export const RFC3339_NANO = '2006-01-02T15:04:05.999999999Z07:00';
export const MONTHS: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAYS: readonly string[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** Splitting a layout by this gives literal text at even places, and fields at odd ones. */
export const LAYOUT_FIELD =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0{1,9}|9{1,9})(?!\d))/;

function padded(value: number, width: number, fill = '0'): string {
  return String(value).padStart(width, fill);
}

const FIELDS: Readonly<Record<string, (time: Civil) => string | number | undefined>> = {
  January: ({ month }) => MONTHS[month - 1],
  Jan: ({ month }) => MONTHS[month - 1]?.slice(0, 3),
  Monday: ({ weekday }) => WEEKDAYS[weekday],
  Mon: ({ weekday }) => WEEKDAYS[weekday]?.slice(0, 3),
  MST: ({ zoneName, offsetSeconds }) => zoneName || offsetText('-0700', offsetSeconds),
  2006: ({ year }) => padded(year, 4),
  '06': ({ year }) => padded(year % 100, 2),
  '01': ({ month }) => padded(month, 2),
  1: ({ month }) => month,
  '02': ({ day }) => padded(day, 2),
  _2: ({ day }) => padded(day, 2, ' '),
  2: ({ day }) => day,
  '002': ({ yearDay }) => padded(yearDay, 3),
  __2: ({ yearDay }) => padded(yearDay, 3, ' '),
  15: ({ hour }) => padded(hour, 2),
  '03': ({ hour }) => padded(hour % 12 || 12, 2),
  3: ({ hour }) => hour % 12 || 12,
  '04': ({ minute }) => padded(minute, 2),
  4: ({ minute }) => minute,
  '05': ({ second }) => padded(second, 2),
  5: ({ second }) => second,
  PM: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  pm: ({ hour }) => (hour < 12 ? 'am' : 'pm'),
};

function offsetText(field: string, offsetSeconds: number): string {
  if (field.startsWith('Z') && offsetSeconds === 0) return 'Z';
  const size = Math.abs(offsetSeconds);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60].map((part) => padded(part, 2));
  const digits = parts.join(field.includes(':') ? ':' : '').slice(0, field.length - 1);
  return (offsetSeconds < 0 ? '-' : '+') + digits;
}

function fractionText(field: string, nanosecond: number): string {
  const digits = padded(nanosecond, 9).slice(0, field.length - 1);
  const shown = field.endsWith('9') ? digits.replace(/0+$/, '') : digits;
  return shown && field.charAt(0) + shown;
}

function fieldText(field: string, time: Civil): string {
  if (/^[.,]/.test(field)) return fractionText(field, time.nanosecond);
  return String(FIELDS[field]?.(time) ?? offsetText(field, time.offsetSeconds));
}

export function formatTime(layout: string, instant: Instant): string {
  const time = civilOf(instant);
  return layout
    .split(LAYOUT_FIELD)
    .map((piece, index) => (index % 2 === 0 ? piece : fieldText(piece, time)))
    .join('');
}
