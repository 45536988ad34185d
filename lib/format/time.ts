const MINUTE_S = 60;
const UNITS = [
  [86_400, 'd'],
  [3600, 'h'],
  [MINUTE_S, 'm'],
] as const;

/** `just now`, `5m ago`, `in 3h`. */
export function formatRelative(ms: number, nowMs: number): string {
  const seconds = Math.abs(nowMs - ms) / 1000;
  if (ms <= nowMs + 1000 && seconds < MINUTE_S) return 'just now';
  const [size, unit] = UNITS.find(([each]) => seconds >= each) ?? [1, 's'];
  const amount = `${Math.floor(seconds / size)}${unit}`;
  return ms > nowMs ? `in ${amount}` : `${amount} ago`;
}

/** With date and zone; the reader's own zone unless one is given. */
export function formatAbsolute(ms: number, timeZone?: string): string {
  return new Date(ms).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'long', timeZone });
}

/** `14:02:11` */
export function formatClock(ms: number): string {
  return new Date(ms).toLocaleTimeString('en-GB');
}
