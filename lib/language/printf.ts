// Go's fmt.Sprintf, for the values that a manifest can give it.
import type { Json } from '../model/json';
import { checkSize, textSize } from './expr/budget';
import { fromData } from './expr/json';
import { display, floatText, isNumeric, typeName, type Value } from './expr/value';

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  verb: string;
}

const DIRECTIVE = /%([-+# 0]{0,8})(\d{0,9})(?:\.(\d{0,2}))?(.?)/gsu;
const RADIXES: Readonly<Record<string, number>> = { d: 10, v: 10, b: 2, o: 8, x: 16, X: 16 };
const RADIX_PREFIXES: Readonly<Record<string, string>> = { b: '0b', o: '0', x: '0x', X: '0X' };
const GO_TYPES: Readonly<Record<string, string>> = { float: 'float64' };

export function goQuote(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u00(..)|.)/g, (sequence, byte) => (byte ? `\\x${byte}` : sequence));
}

function padded(body: string, { flags, width }: Directive): string {
  return flags.includes('-') ? body.padEnd(width) : body.padStart(width, flags.includes('0') ? '0' : ' ');
}

function signed(negative: boolean, digits: string, directive: Directive, prefix = ''): string {
  const { flags, width } = directive;
  const sign = negative ? '-' : (['+', ' '].find((flag) => flags.includes(flag)) ?? '');
  const zeros = flags.includes('0') && !flags.includes('-') ? width - sign.length : 0;
  return padded(sign + prefix + digits.padStart(zeros, '0'), directive);
}

function intText(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'c')
    return padded(value >= 0n && value <= 0x10ffffn ? String.fromCodePoint(Number(value)) : '�', directive);
  const radix = RADIXES[verb];
  if (radix === undefined) return undefined;
  const digits = (value < 0n ? -value : value).toString(radix).padStart(precision ?? 0, '0');
  const prefix = flags.includes('#') ? RADIX_PREFIXES[verb] : '';
  const layout = precision === undefined ? directive : { ...directive, flags: flags.replaceAll('0', '') };
  return signed(value < 0n, verb === 'X' ? digits.toUpperCase() : digits, layout, prefix);
}

function floatDigits(size: number, { verb, precision }: Directive): string | undefined {
  if (verb === 'f' || verb === 'F') return size.toFixed(precision ?? 6);
  if (verb === 'e') return size.toExponential(precision ?? 6).replace(/(?<=e[+-])\d$/, '0$&');
  if (verb !== 'g' && verb !== 'v') return undefined;
  return precision === undefined
    ? floatText(size)
    : floatText(Number(size.toPrecision(precision || 1)), precision || 1);
}

function argumentText(value: Value, directive: Directive): string | undefined {
  const { verb, precision } = directive;
  if (typeof value === 'bigint') return intText(value, directive);
  if (typeof value === 'number' || (isNumeric(value) && verb !== 'v')) {
    const digits = floatDigits(Math.abs(Number(value)), directive);
    return digits && signed(Number(value) < 0, digits, directive);
  }
  const isBool = typeof value === 'boolean';
  if (verb === 'v' || verb === (isBool ? 't' : 's')) return padded(display(value).slice(0, precision), directive);
  return verb === 'q' && typeof value === 'string' ? padded(goQuote(value), directive) : undefined;
}

function typed(value: Value): string {
  return `${GO_TYPES[typeName(value)] ?? typeName(value)}=${display(value)}`;
}

/** As in Go, a format that does not fit its arguments shows that in the result, and is no error. */
export function sprintf(format: string, ...args: readonly Json[]): string {
  const unused = args.map((each) => fromData(each));
  const result = format.replace(DIRECTIVE, (_, flags: string, width: string, precision: string | undefined, verb) => {
    if (verb === '%') return '%';
    if (verb === '') return '%!(NOVERB)';
    const value = unused.shift();
    if (value === undefined) return `%!${verb}(MISSING)`;
    checkSize(textSize(Number(width)));
    const directive = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      verb,
    };
    return argumentText(value, directive) ?? `%!${verb}(${typed(value)})`;
  });
  return unused.length > 0 ? `${result}%!(EXTRA ${unused.map(typed).join(', ')})` : result;
}
