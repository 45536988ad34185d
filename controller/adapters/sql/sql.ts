/** All that may be bound. libsql aborts the whole process when it is handed anything else. */
export type SqlValue = string | number | null;

export type SqlRow = Readonly<Record<string, SqlValue>>;

/** A statement or a part of one. Each `?` in the text stands for one of the values. */
export class Sql {
  constructor(
    readonly text: string,
    readonly values: readonly SqlValue[],
  ) {}
}

export interface Dialect {
  /** The SQL function for the 1-based position of a substring, or 0 if absent. */
  readonly find: string;
  /** Follows a column's type or an expression, to make it sort bytewise. */
  readonly bytewise: string;
  /** An expression for the whole number in a field at the top of a column of JSON text, or NULL. */
  readonly jsonInteger: (column: string, field: string) => string;
}

export const SQLITE: Dialect = {
  find: 'instr',
  bytewise: '',
  jsonInteger: (column, field) => `CAST(json_extract(${column}, '$.${field}') AS INTEGER)`,
};

export const POSTGRES: Dialect = {
  find: 'strpos',
  bytewise: ' COLLATE "C"',
  // Its JSON types refuse a text that holds \u0000 anywhere.
  jsonInteger: (column, field) => `CAST(substring(${column} from '"${field}":(\\d+)') AS BIGINT)`,
};

/** Binds the values that are put into the template, and splices in the parts. */
export function sql(texts: TemplateStringsArray, ...parts: readonly (Sql | SqlValue)[]): Sql {
  let text = texts[0] ?? '';
  const values: SqlValue[] = [];
  parts.forEach((part, index) => {
    text += (part instanceof Sql ? part.text : '?') + texts[index + 1];
    if (part instanceof Sql) values.push(...part.values);
    else values.push(bindable(part));
  });
  return new Sql(text, values);
}

/** Unescaped SQL. Never pass user input. */
export function raw(text: string): Sql {
  return new Sql(text, []);
}

export function join(parts: readonly (Sql | SqlValue)[], separator: string): Sql {
  const pieces = parts.map((part) => sql`${part}`);
  return new Sql(
    pieces.map(({ text }) => text).join(separator),
    pieces.flatMap(({ values }) => values),
  );
}

/** `(a, b) VALUES (?, ?)` */
export function insertion(columns: SqlRow): Sql {
  return sql`(${raw(Object.keys(columns).join(', '))}) VALUES (${join(Object.values(columns), ', ')})`;
}

/** `a = ?, b = ?` */
export function assignments(columns: SqlRow): Sql {
  return join(
    Object.entries(columns).map(([name, value]) => sql`${raw(name)} = ${value}`),
    ', ',
  );
}

/** Checked at run time too, because manifest values may not match their declared types. */
function bindable(value: unknown): SqlValue {
  // Neither database takes NUL in text, and JSON text never holds one.
  if (typeof value === 'string') return value.includes('\0') ? value.replaceAll('\0', '\uFFFD') : value;
  if (value === null || (typeof value === 'number' && Number.isFinite(value))) return value;
  throw new TypeError(`a value of type ${typeof value} cannot be stored in a column`);
}
