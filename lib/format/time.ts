const MINUTE_S = 60;
const HOUR_S = 3600;
const DAY_S = 86_400;

/** The two largest units: `42s`, `3m 05s`, `2h 10m`, `4d 3h`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const pad = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  if (seconds < MINUTE_S) return `${seconds}s`;
  if (seconds < HOUR_S) return `${Math.floor(seconds / MINUTE_S)}m ${pad(seconds % MINUTE_S)}s`;
  if (seconds < DAY_S) return `${Math.floor(seconds / HOUR_S)}h ${pad((seconds % HOUR_S) / MINUTE_S)}m`;
  return `${Math.floor(seconds / DAY_S)}d ${Math.floor((seconds % DAY_S) / HOUR_S)}h`;
}

/** `just now`, `5m ago`, `in 3h`. */
export function formatRelative(ms: number, nowMs: number): string {
  const seconds = Math.abs(nowMs - ms) / 1000;
  if (ms <= nowMs + 1000 && seconds < MINUTE_S) return 'just now';
  const [size, unit] =
    seconds >= DAY_S
      ? [DAY_S, 'd']
      : seconds >= HOUR_S
        ? [HOUR_S, 'h']
        : seconds >= MINUTE_S
          ? [MINUTE_S, 'm']
          : [1, 's'];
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
