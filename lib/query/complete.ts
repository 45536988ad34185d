import type { FacetRequest } from '../live/topics';
import { RUN_PHASES } from '../model/phases';
import { SORT_KEYS } from '../model/run-query';
import { FACET_SOURCES } from './facets';
import { QUERY_FIELDS } from './parse';
import { splitTerms, termText } from './terms';

const MAX_COMPLETIONS = 14;
const AGES = ['15m', '1h', '24h', '7d', '30d'];
const FIXED_VALUES: Readonly<Record<string, readonly string[]>> = {
  phase: RUN_PHASES.map((phase) => phase.toLowerCase()),
  duration: ['>1m', '>10m', '>1h', '<10s', '<1m'],
  sort: SORT_KEYS.flatMap((key) => [key, `-${key}`]),
  ...Object.fromEntries(['since', 'after', 'before', 'ended'].map((key) => [key, AGES])),
};

export interface Completion {
  readonly label: string;
  readonly hint?: string;
  /** The whole query once it is chosen. */
  readonly query: string;
}

/** The query up to the word that is being typed, and that word. */
export function splitAtLastWord(query: string): [before: string, typed: string] {
  const last = splitTerms(query).at(-1);
  const start = last?.end === query.length ? last.start : query.length;
  return [query.slice(0, start), query.slice(start)];
}

/** Which of the stored runs' values could finish this word. */
export function completionSource(typed: string): FacetRequest | undefined {
  if (typed.startsWith('param.')) return { facet: 'parameter', search: typed.slice('param.'.length).replace('"', '') };
  const [{ key, value } = { value: '' }] = splitTerms(typed);
  const source = Object.entries(FACET_SOURCES).find(([each]) => each === key)?.[1];
  return source && { ...source, search: value };
}

/** Ways to finish the last word. `stored` are the values that its `completionSource` gave. */
export function completeQuery(query: string, stored: readonly string[]): Completion[] {
  const [before, typed] = splitAtLastWord(query);
  const keys = [
    ...[...QUERY_FIELDS].map(([key, { hint }]) => ({ label: `${key}:`, hint })),
    { label: 'param.', hint: 'A parameter, as in param.region=eu' },
  ];
  const fixed = Object.entries(FIXED_VALUES).flatMap(([key, values]) => values.map((value) => termText(key, value)));
  const begun = [...keys, ...(typed ? fixed : []).map((label) => ({ label, hint: undefined }))].filter(({ label }) =>
    label.startsWith(typed.toLowerCase()),
  );
  const found = stored.map((value) => ({ label: storedTerm(typed, value), hint: undefined }));
  return [...begun, ...found]
    .filter(({ label }) => label.toLowerCase() !== typed.toLowerCase())
    .slice(0, MAX_COMPLETIONS)
    .map((each) => ({ ...each, query: `${before}${each.label}${each.hint ? '' : ' '}` }));
}

function storedTerm(typed: string, value: string): string {
  if (!typed.startsWith('param.')) return termText(splitTerms(typed)[0]?.key ?? '', value);
  const [name, ...rest] = value.split('=');
  return termText(`param.${name}`, rest.join('='));
}
