const SECOND_MS = 1000;
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const ORDINAL_WORDS = ['first', 'second', 'third', 'fourth', 'fifth'];
const ORDINAL_SUFFIXES: Partial<Record<Intl.LDMLPluralRule, string>> = { one: 'st', two: 'nd', few: 'rd' };

/** The two largest units, as in `4m 12s`. Below a second, milliseconds. */
export function formatDuration(durationMs: number): string {
  const ms = Math.max(0, Math.round(durationMs));
  if (ms > 0 && ms < SECOND_MS) return `${ms}ms`;
  const seconds = Math.floor(ms / SECOND_MS);
  const parts = [
    { amount: Math.floor(seconds / 86_400), unit: 'd' },
    { amount: Math.floor(seconds / 3600) % 24, unit: 'h' },
    { amount: Math.floor(seconds / 60) % 60, unit: 'm' },
    { amount: seconds % 60, unit: 's' },
  ];
  const largest = parts.findIndex(({ amount }) => amount > 0);
  if (largest < 0) return '0s';
  return parts
    .slice(largest, largest + 2)
    .filter(({ amount }) => amount > 0)
    .map(({ amount, unit }) => `${amount}${unit}`)
    .join(' ');
}

/** For a figure that ticks: whole seconds only, so that it does not flicker. */
export function formatElapsed(durationMs: number): string {
  return formatDuration(Math.floor(durationMs / SECOND_MS) * SECOND_MS);
}

export function formatCount(count: number): string {
  // The first use of a locale costs a command 6 ms and 8 MB.
  return Number.isInteger(count) && count >= 0 && count < 1000 ? String(count) : count.toLocaleString('en');
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** From 1. */
export function ordinal(place: number): string {
  const rule = new Intl.PluralRules('en', { type: 'ordinal' }).select(place);
  return ORDINAL_WORDS[place - 1] ?? `${formatCount(place)}${ORDINAL_SUFFIXES[rule] ?? 'th'}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${power > 0 && amount < 10 ? amount.toFixed(1) : Math.round(amount)} ${BYTE_UNITS[power]}`;
}

/** Rounded down, so that only finished work reads 100. */
export function percentOf(share: number): number {
  return Math.floor(share * 100 + 1e-9);
}
