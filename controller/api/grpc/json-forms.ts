// The messages whose JSON is not an object of their fields.
import { HeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import { parseBody } from '../routes/body';

export type Fields = Record<string, unknown>;

interface JsonForm {
  /** `undefined` if the message stands for no value. */
  toJson(fields: Fields): unknown;
  toFields(json: unknown): Fields;
}

/** A field that holds JSON text. Fields of type `bytes` are base64 here, as they are in JSON. */
function jsonText(field: string, encoding: 'base64' | 'utf8'): JsonForm {
  return {
    toJson: ({ [field]: text }) => (text ? parseBody(Buffer.from(text as string, encoding).toString()) : null),
    toFields: (json) => ({ [field]: Buffer.from(stringifyJson(json)).toString(encoding) }),
  };
}

/** Go writes its zero time as a message without fields. */
function time(fraction: (digits: string) => string): JsonForm {
  return {
    toJson({ seconds, nanos = 0 }) {
      if (seconds === undefined) return undefined;
      const date = new Date(Number(seconds) * 1000);
      if (Number.isNaN(date.getTime())) throw new HeadwayError('Invalid', 'a time in the request is out of range');
      return date.toISOString().replace('.000', fraction(String(Number(nanos)).padStart(9, '0')));
    },
    toFields(json) {
      const ms = Date.parse(String(json));
      const digits = /\.(\d{1,9})/.exec(String(json))?.[1] ?? '';
      return Number.isNaN(ms) ? {} : { seconds: Math.floor(ms / 1000), nanos: Number(digits.padEnd(9, '0')) };
    },
  };
}

export const JSON_FORMS: ReadonlyMap<string, JsonForm> = new Map(
  Object.entries<JsonForm>({
    Amount: jsonText('value', 'utf8'),
    Item: jsonText('value', 'base64'),
    Object: jsonText('value', 'base64'),
    ParallelSteps: { toJson: ({ steps = [] }) => steps, toFields: (steps) => ({ steps }) },
    'k8s.FieldsV1': jsonText('Raw', 'base64'),
    'k8s.IntOrString': {
      toJson: ({ type, intVal = 0, strVal = '' }) => (type ? strVal : intVal),
      toFields: (json) =>
        typeof json === 'number' && json === (json | 0) ? { type: 0, intVal: json } : { type: 1, strVal: json },
    },
    'k8s.MicroTime': time((digits) => `.${digits.slice(0, 6)}`),
    'k8s.Quantity': { toJson: ({ string = '0' }) => string, toFields: (string) => ({ string }) },
    'k8s.Time': time(() => ''),
  }),
);
