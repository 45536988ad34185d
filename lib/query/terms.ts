/** One word of a query. `key` is what stands before its colon, or `param.<name>`; free text has none. */
export interface Term {
  readonly key?: string;
  readonly value: string;
  readonly start: number;
  readonly end: number;
}

const WORD = /(?:[^\s"]|"(?:\\.|[^"\\])*"?)+/g;
const KEYED = /^(?:(param\.[^="]+)=|([a-zA-Z]+):(?!\/\/))(.*)$/s;

export function splitTerms(query: string): Term[] {
  return [...query.matchAll(WORD)].map(({ 0: word, index: start }) => {
    const [, parameter, field, value = word] = KEYED.exec(word) ?? [];
    return { key: parameter ?? field?.toLowerCase(), value: unquoted(value), start, end: start + word.length };
  });
}

function unquoted(text: string): string {
  return text.replace(/"((?:\\.|[^"\\])*)"?/g, (_, inside: string) => inside.replace(/\\(.)/g, '$1'));
}

export function termText(key: string, value: string): string {
  const quoted = /[\s"]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value;
  return `${key}${key.startsWith('param.') ? '=' : ':'}${quoted}`;
}

/** The values of the terms that have this key. */
export function termValues(query: string, key: string): string[] {
  return splitTerms(query).flatMap((term) => (term.key === key ? term.value : []));
}

/** Puts a term for each value in place of all that have its key. An empty value gives none. */
export function withTerm(query: string, key: string, ...values: readonly (string | undefined)[]): string {
  const others = splitTerms(query)
    .filter((term) => term.key !== key)
    .map(({ start, end }) => query.slice(start, end));
  return [...others, ...values.flatMap((value) => (value ? termText(key, value) : []))].join(' ');
}
