import { DAY_MS } from '@/lib/model/time';
import { formatTime } from './time-layout';
import { instantAtMs } from './time-zone';

const LAYOUTS: Readonly<Record<string, string>> = {
  A: 'Monday',
  a: 'Mon',
  B: 'January',
  b: 'Jan',
  c: 'Mon Jan _2 15:04:05 2006',
  D: '01/02/06',
  d: '02',
  e: '_2',
  F: '2006-01-02',
  H: '15',
  h: 'Jan',
  I: '03',
  j: '002',
  L: '.000',
  M: '04',
  m: '01',
  P: 'pm',
  p: 'PM',
  R: '15:04',
  r: '03:04:05 PM',
  S: '05',
  T: '15:04:05',
  X: '15:04:05',
  x: '01/02/06',
  Y: '2006',
  y: '06',
  Z: 'MST',
  z: '-0700',
};

function padded(number: number, filler = '0'): string {
  return String(number).padStart(2, filler);
}

function daysIntoYear(date: Date): number {
  return Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / DAY_MS);
}

/** Week 1 begins on the year's first `firstDay`, where 0 is Sunday. */
function weekOfYear(date: Date, firstDay: number): string {
  return padded(Math.floor((daysIntoYear(date) + 7 - ((date.getUTCDay() + 7 - firstDay) % 7)) / 7));
}

/** An ISO 8601 week belongs to the year of its Thursday. */
function thursdayOf(date: Date): Date {
  return new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * DAY_MS);
}

/** The directives that no Go layout gives. */
const COMPUTED: Readonly<Record<string, (date: Date) => string | number>> = {
  C: (date) => Math.floor(date.getUTCFullYear() / 100),
  G: (date) => thursdayOf(date).getUTCFullYear(),
  g: (date) => padded(thursdayOf(date).getUTCFullYear() % 100),
  k: (date) => padded(date.getUTCHours(), ' '),
  l: (date) => padded(date.getUTCHours() % 12 || 12, ' '),
  n: () => '\n',
  s: (date) => Math.floor(date.getTime() / 1000),
  t: () => '\t',
  U: (date) => weekOfYear(date, 0),
  u: (date) => date.getUTCDay() || 7,
  V: (date) => padded(Math.floor(daysIntoYear(thursdayOf(date)) / 7) + 1),
  W: (date) => weekOfYear(date, 1),
  w: (date) => date.getUTCDay(),
};

/** What may follow `workflow.creationTimestamp.`, beside `RFC3339`. */
export const STRFTIME_CHARACTERS: readonly string[] = Object.keys({ ...LAYOUTS, ...COMPUTED });

/** Formats in UTC. An unknown directive stays as it is. */
export function strftime(format: string, ms: number): string {
  return format.replace(/%(.)/g, (directive, character: string) => {
    if (character === '%') return '%';
    const layout = LAYOUTS[character];
    return layout ? formatTime(layout, instantAtMs(ms)) : String(COMPUTED[character]?.(new Date(ms)) ?? directive);
  });
}
