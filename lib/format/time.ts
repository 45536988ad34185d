import { formatDuration } from './quantities';

const MINUTE_S = 60;
const UNITS = [
  [86_400, 'd'],
  [3600, 'h'],
  [MINUTE_S, 'm'],
] as const;

/** `just now`, `5m ago`, `in 3h 10m`: what is ahead has two units, since people plan by it. */
export function formatRelative(ms: number, nowMs: number): string {
  const seconds = Math.abs(nowMs - ms) / 1000;
  if (ms <= nowMs + 1000 && seconds < MINUTE_S) return 'just now';
  const [size, unit] = UNITS.find(([each]) => seconds >= each) ?? [1, 's'];
  if (ms <= nowMs) return `${Math.floor(seconds / size)}${unit} ago`;
  const step = Math.min(size, MINUTE_S);
  return `in ${formatDuration(Math.floor(seconds / step) * step * 1000)}`;
}

/** Making one takes far longer than using it, and a chart formats hundreds of dates. */
let absolute: Intl.DateTimeFormat | undefined;

/** With the date, in the reader's own zone. */
export function formatAbsolute(ms: number): string {
  return (absolute ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' })).format(ms);
}

/** `14:02:11` */
export function formatClock(ms: number): string {
  return new Date(ms).toLocaleTimeString('en-GB');
}

/**
 * `Fri, 25 Dec 2026, 02:00 CET` in that zone, or in UTC if the browser does not know it; with seconds only if it has
 * any. The zone's name tells the two passes of a repeated hour apart.
 */
export function formatSlot(ms: number, timeZone: string): string {
  const second = ms % (MINUTE_S * 1000) === 0 ? undefined : '2-digit';
  const format = {
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second,
    timeZoneName: 'short',
  } as const;
  try {
    return new Date(ms).toLocaleString('en-GB', { ...format, timeZone });
  } catch {
    return new Date(ms).toLocaleString('en-GB', { ...format, timeZone: 'UTC' });
  }
}

/** `14:05` in the reader's own zone, with the date if that is not today's. */
export function formatEnd(ms: number, nowMs: number): string {
  const day =
    new Date(ms).toDateString() === new Date(nowMs).toDateString() ? {} : ({ day: 'numeric', month: 'short' } as const);
  return new Date(ms).toLocaleString('en-GB', { ...day, hour: '2-digit', minute: '2-digit' });
}
