import { LAYOUT_FIELD, MONTHS, WEEKDAYS } from './time-layout';
import { civilOf, type Instant, instantOf, type WallClock, type Zone } from './time-zone';

interface ParsedTime extends WallClock {
  afternoon?: boolean;
  yearDay?: number;
  offsetSeconds?: number;
  zoneName?: string;
}

type TimeField = readonly [pattern: RegExp, read: (text: string) => Partial<ParsedTime>];

const TWO_DIGITS = /\d\d/y;
const ONE_OR_TWO_DIGITS = /\d\d?/y;

function numeric(pattern: RegExp, name: keyof WallClock | 'yearDay'): TimeField {
  return [pattern, (text) => ({ [name]: Number(text) })];
}

function oneOf(names: readonly string[], length?: number): RegExp {
  return new RegExp(names.map((name) => name.slice(0, length)).join('|'), 'iy');
}

function readMonth(text: string): Partial<ParsedTime> {
  return { month: MONTHS.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase())) + 1 };
}

function readFraction(text: string): Partial<ParsedTime> {
  return { nanosecond: Number(text.slice(1, 10).padEnd(9, '0')) };
}

function readOffset(text: string): Partial<ParsedTime> {
  if (text === 'Z') return { zoneName: 'UTC' };
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
  return { offsetSeconds: (text.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds) };
}

const FIELDS: Readonly<Record<string, TimeField>> = {
  January: [oneOf(MONTHS), readMonth],
  Jan: [oneOf(MONTHS, 3), readMonth],
  Monday: [oneOf(WEEKDAYS), () => ({})],
  Mon: [oneOf(WEEKDAYS, 3), () => ({})],
  MST: [/[A-Z]{3,5}/y, (zoneName) => ({ zoneName })],
  2006: numeric(/\d{4}/y, 'year'),
  '06': [TWO_DIGITS, (text) => ({ year: Number(text) + (Number(text) >= 69 ? 1900 : 2000) })],
  '01': numeric(TWO_DIGITS, 'month'),
  1: numeric(ONE_OR_TWO_DIGITS, 'month'),
  '02': numeric(TWO_DIGITS, 'day'),
  _2: numeric(/ ?\d\d?/y, 'day'),
  2: numeric(ONE_OR_TWO_DIGITS, 'day'),
  '002': numeric(/\d{3}/y, 'yearDay'),
  __2: numeric(/ {0,2}\d{1,3}/y, 'yearDay'),
  15: numeric(ONE_OR_TWO_DIGITS, 'hour'),
  '03': numeric(TWO_DIGITS, 'hour'),
  3: numeric(ONE_OR_TWO_DIGITS, 'hour'),
  '04': numeric(TWO_DIGITS, 'minute'),
  4: numeric(ONE_OR_TWO_DIGITS, 'minute'),
  '05': numeric(TWO_DIGITS, 'second'),
  5: numeric(ONE_OR_TWO_DIGITS, 'second'),
  PM: [/[AP]M/y, (text) => ({ afternoon: text === 'PM' })],
  pm: [/[ap]m/y, (text) => ({ afternoon: text === 'pm' })],
};
const OPTIONAL_FRACTION: TimeField = [/(?:[.,]\d+)?/y, readFraction];

function fieldsOf(field: string, layoutHasFraction: boolean): readonly TimeField[] {
  const plain = FIELDS[field];
  // Go takes a fraction after the seconds even when the layout shows none.
  if (plain) return /^0?5$/.test(field) && !layoutHasFraction ? [plain, OPTIONAL_FRACTION] : [plain];
  if (/^[.,]9/.test(field)) return [OPTIONAL_FRACTION];
  if (/^[.,]/.test(field)) return [[new RegExp(`[.,]\\d{${field.length - 1}}`, 'y'), readFraction]];
  const offset = `[+-]${field.slice(1).replace(/\d/g, '\\d')}`;
  return [[new RegExp(field.startsWith('Z') ? `Z|${offset}` : offset, 'y'), readOffset]];
}

function read(layout: string, text: string): ParsedTime | undefined {
  const reading: ParsedTime = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0, nanosecond: 0 };
  const pieces = layout.split(LAYOUT_FIELD);
  const hasFraction = pieces.some((piece, index) => index % 2 === 1 && /^[.,]/.test(piece));
  let at = 0;
  for (const [index, piece] of pieces.entries()) {
    if (index % 2 === 0) {
      if (!text.startsWith(piece, at)) return undefined;
      at += piece.length;
      continue;
    }
    for (const [pattern, readField] of fieldsOf(piece, hasFraction)) {
      pattern.lastIndex = at;
      const found = pattern.exec(text)?.[0];
      if (found === undefined) return undefined;
      Object.assign(reading, readField(found));
      at += found.length;
    }
  }
  return at === text.length ? reading : undefined;
}

function zoneOf({ offsetSeconds, zoneName }: ParsedTime, fallback: Zone): Zone {
  if (zoneName === 'UTC' || (offsetSeconds === 0 && zoneName === undefined)) return 'UTC';
  if (offsetSeconds === undefined && zoneName === undefined) return fallback;
  return { offsetSeconds: offsetSeconds ?? 0, name: zoneName ?? '' };
}

/** Reads `text` by a Go layout; `undefined` if it does not fit, or names a day that does not exist. */
export function parseTime(layout: string, text: string, zone: Zone = 'UTC'): Instant | undefined {
  const reading = read(layout, text);
  if (!reading) return undefined;
  const check = civilOf(instantOf(reading, 'UTC'));
  if ((['month', 'day', 'hour', 'minute', 'second'] as const).some((name) => check[name] !== reading[name])) {
    return undefined;
  }
  const hour = reading.afternoon === undefined ? reading.hour : (reading.hour % 12) + (reading.afternoon ? 12 : 0);
  const date = reading.yearDay === undefined ? {} : { month: 1, day: reading.yearDay };
  return instantOf({ ...reading, hour, ...date }, zoneOf(reading, zone));
}
