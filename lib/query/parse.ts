import { messageOf } from '../model/json';
import { LABEL } from '../model/labels';
import { RUN_PHASES, type RunPhase } from '../model/phases';
import type { RunFilter } from '../model/run-query';
import { parseSelector } from '../model/selectors';
import { splitTerms } from './terms';

interface QueryField {
  readonly hint: string;
  /** A second term of it adds to the first. */
  readonly repeats?: boolean;
  /** Throws what is wrong with the value. */
  readonly narrow: (filter: RunFilter, value: string, nowMs: number) => RunFilter;
}

const UNIT_MS: Partial<Record<string, number>> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

export const QUERY_FIELDS: ReadonlyMap<string, QueryField> = new Map(
  Object.entries<QueryField>({
    phase: {
      hint: 'One or more, as in failed,error',
      repeats: true,
      narrow: ({ phases = [] }, value) => ({ phases: [...phases, ...value.split(',').filter(Boolean).map(phaseOf)] }),
    },
    namespace: {
      hint: 'One or more namespaces',
      repeats: true,
      narrow: ({ namespaces = [] }, value) => ({ namespaces: [...namespaces, ...value.split(',').filter(Boolean)] }),
    },
    template: { hint: 'Runs of a template', narrow: (_, template) => ({ template }) },
    cron: {
      hint: 'Runs of a schedule',
      repeats: true,
      narrow: (filter, name) => withLabels(filter, `${LABEL.cronWorkflow}=${name}`),
    },
    label: { hint: 'A selector, as in team=data', repeats: true, narrow: withLabels },
    name: {
      hint: 'The exact name, or a prefix and *',
      narrow: (_, name) => (name.endsWith('*') ? { namePrefix: name.slice(0, -1) } : { name }),
    },
    since: {
      hint: 'An age such as 2h, or a date',
      narrow: (_, time, nowMs) => ({ createdAfterMs: timeOf(time, nowMs) }),
    },
    before: {
      hint: 'An age such as 7d, or a date',
      narrow: (_, time, nowMs) => ({ createdBeforeMs: timeOf(time, nowMs) }),
    },
  }),
);

export interface ParsedQuery {
  readonly filter: RunFilter;
  /** One for each term that was left out of the filter. */
  readonly problems: readonly string[];
}

export function parseQuery(query: string, nowMs: number): ParsedQuery {
  let filter: RunFilter = {};
  const problems: string[] = [];
  for (const { key, value } of splitTerms(query)) {
    try {
      filter = { ...filter, ...narrowed(filter, key, value, nowMs) };
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { filter, problems };
}

function narrowed(filter: RunFilter, key: string | undefined, value: string, nowMs: number): RunFilter {
  if (key === undefined) return { text: filter.text ? `${filter.text} ${value}` : value };
  if (key.startsWith('param.')) {
    const name = key.slice('param.'.length);
    if (Object.hasOwn(filter.parameters ?? {}, name)) throw new Error(`“${key}=” can be given only once.`);
    return { parameters: { ...filter.parameters, [name]: value } };
  }
  const field = QUERY_FIELDS.get(key);
  if (!field) throw new Error(`There is no filter “${key}:”. Put it in quotes to search for it as text.`);
  if (/^,*$/.test(value)) throw new Error(`“${key}:” needs a value.`);
  const narrower = field.narrow(filter, value, nowMs);
  if (!field.repeats && Object.keys(narrower).some((each) => each in filter))
    throw new Error(`“${key}:” can be given only once.`);
  return narrower;
}

function phaseOf(word: string): RunPhase {
  const phase = RUN_PHASES.find((each) => each.toLowerCase() === word.toLowerCase());
  if (!phase) throw new Error(`“${word}” is not a phase. Use ${RUN_PHASES.join(', ').toLowerCase()}.`);
  return phase;
}

function withLabels({ labelSelector }: RunFilter, selector: string): RunFilter {
  parseSelector(selector);
  return { labelSelector: labelSelector ? `${labelSelector},${selector}` : selector };
}

function timeOf(text: string, nowMs: number): number {
  const [, amount, unit = ''] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return nowMs - Number(amount) * unitMs;
  // A bare date would be read as UTC; people mean their own midnight.
  const ms = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.includes('T') ? text : `${text}T00:00`) : Number.NaN;
  if (Number.isNaN(ms)) throw new Error(`“${text}” is neither an age, such as 2h, nor a date, such as 2026-03-01.`);
  return ms;
}
