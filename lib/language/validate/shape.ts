// A small vocabulary for saying what a manifest may hold, and the check of a value against it.
import { ExactNumber, isRecord } from '../../model/json';
import { quoted } from '../errors';
import { LIMITS } from '../limits';
import { sizeOf, TOO_DEEP } from '../size';
import { closest, guidance } from '../suggest';
import { hasTags } from '../tags';
import type { ValidationContext } from './context';
import type { Place } from './place';

export type Fields = Readonly<Record<string, Shape>>;
type Scalar = 'text' | 'int' | 'number' | 'bool' | 'intOrText' | 'quantity' | 'scalar';

export type Shape = (
  | { kind: Scalar | 'any'; choices?: readonly string[] }
  | { kind: 'list' | 'map'; of: Shape }
  | { kind: 'object'; fields: () => Fields }
  /** At most one form each for a map, a list and a scalar. */
  | { kind: 'either'; forms: readonly [Shape, ...Shape[]] }
) & {
  required?: true;
  /** Its fields are defaults, so none of them is required. */
  partial?: true;
  /** Argo has it and we do not; in attach mode it is Argo that runs it. */
  unsupported?: string;
  /** We run the workflow without it. */
  ignored?: { where: 'local' | 'everywhere'; reason: string };
};

type Options = Pick<ValidationContext, 'mode' | 'tolerate'> & { partial?: boolean };

export const QUANTITY = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

const SCALARS: Readonly<Record<Scalar, { name: string; fits(value: unknown): boolean }>> = {
  text: { name: 'text', fits: (value) => typeof value === 'string' },
  int: { name: 'a whole number', fits: Number.isInteger },
  number: { name: 'a number', fits: (value) => typeof value === 'number' },
  bool: { name: 'true or false', fits: (value) => typeof value === 'boolean' },
  intOrText: { name: 'a whole number or text', fits: (value) => typeof value === 'string' || Number.isInteger(value) },
  quantity: {
    name: 'a quantity such as 500m or 2Gi',
    fits: (value) => typeof value === 'number' || (typeof value === 'string' && QUANTITY.test(value)),
  },
  scalar: { name: 'text, a number or a boolean', fits: (value) => typeof value !== 'object' },
};

/** Never the value itself, which may be a secret. */
function described(value: unknown): string {
  if (value == null) return 'nothing';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  if (typeof value === 'boolean') return 'a boolean (as yes, no, on and off are too)';
  return typeof value === 'string' ? 'text' : 'a number';
}

function hintFor({ kind }: Shape, value: unknown): string {
  if (kind === 'text' && typeof value !== 'object') return '; put it in quotes';
  if (kind === 'list' && isRecord(value)) return "; is a '- ' missing?";
  return typeof value === 'string' && hasTags(value) ? '; variables cannot stand in this field' : '';
}

function mismatch(wanted: string, shape: Shape, value: unknown, at: Place): undefined {
  at.error(`expected ${wanted} but found ${described(value)}${hintFor(shape, value)}`);
  at.disregard();
  return undefined;
}

/** Stands in for a faulty element, so that its neighbours keep their indexes. */
function blank(shape: Shape): unknown {
  if (shape.kind === 'object') {
    return Object.fromEntries(requiredOf(shape.fields()).map(([name, field]) => [name, blank(field)]));
  }
  if (shape.kind === 'map') return {};
  return shape.kind === 'list' ? [] : '';
}

/** Clients written in Go send many fields that say nothing. */
function isEmpty(value: unknown): boolean {
  return value === '' || value === false || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

function noteSupport({ unsupported, ignored }: Shape, value: unknown, at: Place, { mode }: Options): void {
  if (mode === 'attach' || isEmpty(value)) return;
  if (unsupported) at.error(`Headway does not support ${unsupported}`);
  if (ignored && (ignored.where === 'everywhere' || mode === 'local')) at.warn(ignored.reason);
}

/** A misspelt field is read as the one that was meant, so that one slip gives one fault. */
function fieldMeant(key: string, fields: Fields, holder: object, at: Place, options: Options): string | undefined {
  if (Object.hasOwn(fields, key)) return key;
  const tolerated = options.tolerate?.includes('unknownFields');
  const near = at.wants(tolerated ? 'warning' : 'error') ? closest(key, Object.keys(fields)) : undefined;
  at.report(tolerated ? 'warning' : 'error', () => `unknown field ${quoted(key)}${guidance(key, Object.keys(fields))}`);
  return tolerated || near === undefined || near in holder ? undefined : near;
}

const requiredByFields = new WeakMap<Fields, [string, Shape][]>();

function requiredOf(fields: Fields): readonly [string, Shape][] {
  const required = requiredByFields.get(fields) ?? Object.entries(fields).filter(([, shape]) => shape.required);
  requiredByFields.set(fields, required);
  return required;
}

function conformObject(value: Record<string, unknown>, fields: Fields, at: Place, options: Options): unknown {
  const result: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const [each, place] = [value[key], at.in(key)];
    const field = each === undefined ? undefined : fieldMeant(key, fields, value, place, options);
    const shape = field === undefined ? undefined : fields[field];
    if (field === undefined || !shape || each === null) continue;
    if (shape.unsupported || shape.ignored) noteSupport(shape, each, place, options);
    result[field] = conform(each, shape, place, options) ?? (shape.required ? blank(shape) : undefined);
  }
  for (const [field, shape] of requiredOf(fields)) {
    if (field in result) continue;
    if (!options.partial) at.error(`${quoted(field)} is required`);
    at.in(field).disregard();
    result[field] = blank(shape);
  }
  return result;
}

/** A value of no form is held against the first, which is the usual one. */
function formFor(value: unknown, forms: readonly [Shape, ...Shape[]]): Shape {
  const kinds = Array.isArray(value) ? ['list'] : isRecord(value) ? ['object', 'map'] : Object.keys(SCALARS);
  return forms.find(({ kind }) => kinds.includes(kind)) ?? forms[0];
}

function conform(given: unknown, shape: Shape, at: Place, outer: Options): unknown {
  const value = given instanceof ExactNumber ? Number(given) : given;
  const options = shape.partial ? { ...outer, partial: true } : outer;
  switch (shape.kind) {
    case 'any':
      return given;
    case 'either':
      return conform(given, formFor(value, shape.forms), at, options);
    case 'list':
      if (!Array.isArray(value)) return mismatch('a list', shape, value, at);
      return value.map((each, index) => conform(each, shape.of, at.in(index), options) ?? blank(shape.of));
    case 'map': {
      if (!isRecord(value)) return mismatch('a map', shape, value, at);
      const present = Object.entries(value).filter(([, each]) => each != null);
      return Object.fromEntries(
        present.map(([key, each]) => [key, conform(each, shape.of, at.in(key), options) ?? blank(shape.of)]),
      );
    }
    case 'object':
      return isRecord(value) ? conformObject(value, shape.fields(), at, options) : mismatch('a map', shape, value, at);
    default:
      if (!SCALARS[shape.kind].fits(value)) return mismatch(SCALARS[shape.kind].name, shape, value, at);
      if (shape.choices && typeof value === 'string' && value && !hasTags(value) && !shape.choices.includes(value)) {
        at.error(`${quoted(value)} is not valid here${guidance(value, shape.choices)}`);
      }
      return value;
  }
}

/** Reports where `value` departs from `shape`, and gives a copy without those parts, which later checks can trust. */
export function conformRoot(value: unknown, shape: Shape, at: Place, options: Options): unknown {
  const { values, depth } = sizeOf(value, LIMITS.checkWork);
  at.spend('value', values);
  if (depth <= LIMITS.nesting) return conform(value, shape, at, options);
  at.error(TOO_DEEP);
  return undefined;
}
