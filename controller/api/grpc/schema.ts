// Reads table.json, which scripts/grpc-table.ts writes.
import table from './table.json';

export interface Field {
  readonly number: number;
  /** In JSON. It is empty where the field's own fields stand among its parent's. */
  readonly name: string;
  /** A scalar, or the name of an enum or a message. */
  readonly type: string;
  /** `*` is a scalar whose zero value is not the same as none; `[]` is a list, and `{}` a map with text keys. */
  readonly shape: '' | '*' | '[]' | '{}';
}

/** A gRPC method, and the REST route that does the same. */
export interface Method {
  readonly name: string;
  readonly requestType: string;
  readonly replyType: string;
  readonly streams: boolean;
  readonly httpMethod: string;
  /** With `{field}` for each parameter. */
  readonly path: string;
  /** The field that is the body, or `*` for the whole request. Without one the request goes into the query. */
  readonly body?: string;
}

function fieldOf(text: string): Field {
  const [, number, name = '', shape = '', type = ''] = /^(\d+):([^:]*):(\*|\[\]|\{\})?(.+)$/.exec(text) ?? [];
  return { number: Number(number), name, type, shape: shape as Field['shape'] };
}

function methodOf([name, text]: [string, string]): Method {
  const [requestType = '', reply = '', httpMethod = '', path = '', body] = text.split(' ');
  return {
    name,
    requestType,
    replyType: reply.replace('[]', ''),
    streams: reply.startsWith('[]'),
    httpMethod,
    path,
    body,
  };
}

export const METHODS: readonly Method[] = Object.entries(table.methods).map(methodOf);

/** The fields of each message, by number. */
export const MESSAGES: ReadonlyMap<string, ReadonlyMap<number, Field>> = new Map(
  Object.entries(table.messages).map(([name, text]) => {
    const fields = text.split(' ').filter(Boolean).map(fieldOf);
    return [name, new Map(fields.map((field) => [field.number, field]))];
  }),
);

export const ENUMS: ReadonlyMap<string, Readonly<Record<string, number>>> = new Map(Object.entries(table.enums));

/** On the wire, a map is a list of these. */
export function entryFields({ type }: Field): readonly [key: Field, value: Field] {
  return [
    { number: 1, name: 'key', type: 'string', shape: '*' },
    { number: 2, name: 'value', type, shape: '*' },
  ];
}
