import { LanguageError, quoted } from './errors';

export const SECOND_NS = 1_000_000_000n;
export const MILLISECOND_NS = 1_000_000n;
export const MINUTE_NS = 60n * SECOND_NS;
export const HOUR_NS = 60n * MINUTE_NS;
const MAX_DURATION_NS = 2n ** 63n - 1n;

const UNITS_NS = new Map([
  ['ns', 1n],
  ['us', 1000n],
  ['µs', 1000n],
  ['μs', 1000n],
  ['ms', MILLISECOND_NS],
  ['s', SECOND_NS],
  ['m', MINUTE_NS],
  ['h', HOUR_NS],
]);

/** A Go duration such as `1h30m` or `-1.5s`, in nanoseconds; `undefined` if the text is not one. */
export function goDurationNs(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  const part = /(\d{0,19})(?:\.(\d{0,30}))?([a-zµμ]{1,2})/y;
  let total = 0n;
  do {
    const [, whole = '', fraction = '', unit = ''] = part.exec(unsigned) ?? [];
    const unitNs = UNITS_NS.get(unit);
    if (unitNs === undefined || whole + fraction === '') return undefined;
    total += (BigInt(whole + fraction) * unitNs) / 10n ** BigInt(fraction.length);
  } while (part.lastIndex < unsigned.length);
  if (total > MAX_DURATION_NS) return undefined;
  return text.startsWith('-') ? -total : total;
}

/** A duration as Argo's fields take it: Go's form, or a bare number of seconds. */
export function parseDurationMs(value: string | number): number {
  const text = String(value);
  const ns = goDurationNs(/^[+-]?\d+$/.test(text) ? `${text}s` : text);
  if (ns === undefined) {
    throw new LanguageError(`${quoted(text)} is not a duration: write whole seconds, or a form such as 90s or 1h30m`);
  }
  return Number(ns) / Number(MILLISECOND_NS);
}

/** As Go prints a duration: `1h2m3.5s`. */
export function formatDuration(ns: bigint): string {
  if (ns < 0n) return `-${formatDuration(-ns)}`;
  if (ns === 0n) return '0s';
  if (ns < 1000n) return `${ns}ns`;
  if (ns < MILLISECOND_NS) return `${decimal(ns, 3)}µs`;
  if (ns < SECOND_NS) return `${decimal(ns, 6)}ms`;
  const hours = ns >= HOUR_NS ? `${ns / HOUR_NS}h` : '';
  const minutes = ns >= MINUTE_NS ? `${(ns % HOUR_NS) / MINUTE_NS}m` : '';
  return `${hours}${minutes}${decimal(ns % MINUTE_NS, 9)}s`;
}

function decimal(value: bigint, places: number): string {
  const digits = String(value).padStart(places + 1, '0');
  const fraction = digits.slice(-places).replace(/0+$/, '');
  return digits.slice(0, -places) + (fraction && `.${fraction}`);
}
