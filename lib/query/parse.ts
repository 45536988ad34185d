import { messageOf } from '../model/json';
import { LABEL } from '../model/labels';
import { RUN_PHASES, type RunPhase } from '../model/phases';
import { type RunFilter, type RunOrder, SORT_KEYS } from '../model/run-query';
import { parseSelector } from '../model/selectors';
import { splitTerms } from './terms';

/** What the terms read so far ask for. */
type Request = RunFilter & { readonly order?: RunOrder; readonly schedules?: readonly string[] };

interface QueryField {
  readonly hint: string;
  /** A second term of it adds to the first. */
  readonly repeats?: boolean;
  /** Throws what is wrong with the value. */
  readonly narrow: (request: Request, value: string, nowMs: number) => Request;
}

const UNIT_MS: Partial<Record<string, number>> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

export const QUERY_FIELDS: ReadonlyMap<string, QueryField> = new Map(
  Object.entries<QueryField>({
    phase: {
      hint: 'One or more, as in failed,error',
      repeats: true,
      narrow: ({ phases = [] }, value) => ({ phases: [...phases, ...listOf(value).map(phaseOf)] }),
    },
    namespace: anyOf('namespaces', 'One or more namespaces'),
    template: anyOf('templates', 'Runs that use a template'),
    cron: anyOf('schedules', 'Runs of a schedule', (name) => parseSelector(`${LABEL.cronWorkflow}=${name}`)),
    label: { hint: 'A selector, as in team=data', repeats: true, narrow: withLabels },
    name: {
      hint: 'The exact name, or a prefix and *',
      narrow: (_, name) => (name.endsWith('*') ? { namePrefix: name.slice(0, -1) } : { name }),
    },
    since: time('activeAfterMs', 'Under way since, as in 2h or 2026-03-01'),
    duration: { hint: 'As in >10m or <30s', repeats: true, narrow: withDuration },
    sort: { hint: 'As in name, or -duration', narrow: (_, value) => ({ order: orderOf(value) }) },
    after: time('createdAfterMs', 'Created after, as in 7d or 2026-03-01'),
    before: time('createdBeforeMs', 'Created before, as in 7d or 2026-03-01'),
    ended: time('finishedBeforeMs', 'Had ended by, as in 7d or 2026-03-01'),
    uid: anyOf('uids', 'One run, whatever has its name now'),
  }),
);

export interface ParsedQuery {
  readonly filter: RunFilter;
  readonly order?: RunOrder;
  /** One for each term that was left out of the filter. */
  readonly problems: readonly string[];
}

export function parseQuery(query: string, nowMs: number): ParsedQuery {
  let request: Request = {};
  const problems: string[] = [];
  for (const { key, value } of splitTerms(query)) {
    try {
      request = { ...request, ...narrowed(request, key, value, nowMs) };
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const { order, schedules, ...filter } = request;
  const scheduled = schedules && withLabels(filter, `${LABEL.cronWorkflow} in (${schedules.join(',')})`);
  return { filter: { ...filter, ...scheduled }, order, problems };
}

function narrowed(request: Request, key: string | undefined, value: string, nowMs: number): Request {
  if (key === undefined) return { text: request.text ? `${request.text} ${value}` : value };
  if (key.startsWith('param.')) {
    const name = key.slice('param.'.length);
    if (Object.hasOwn(request.parameters ?? {}, name)) throw new Error(`“${key}=” can be given only once.`);
    return { parameters: { ...request.parameters, [name]: value } };
  }
  const field = QUERY_FIELDS.get(key);
  if (!field) throw new Error(`There is no filter “${key}:”. Put it in quotes to search for it as text.`);
  if (/^,*$/.test(value)) throw new Error(`“${key}:” needs a value.`);
  const narrower = field.narrow(request, value, nowMs);
  if (!field.repeats && Object.keys(narrower).some((each) => each in request))
    throw new Error(`“${key}:” can be given only once.`);
  return narrower;
}

export function listOf(value: string): string[] {
  return value.split(',').filter(Boolean);
}

function anyOf(
  field: 'namespaces' | 'templates' | 'schedules' | 'uids',
  hint: string,
  check?: (value: string) => unknown,
): QueryField {
  const narrow = (request: Request, value: string): Request => {
    for (const each of listOf(value)) check?.(each);
    return { [field]: [...(request[field] ?? []), ...listOf(value)] };
  };
  return { hint, repeats: true, narrow };
}

function time(field: keyof RunFilter & `${string}Ms`, hint: string): QueryField {
  return { hint, narrow: (_, value, nowMs) => ({ [field]: timeOf(value, nowMs) }) };
}

function orderOf(text: string): RunOrder {
  const by = SORT_KEYS.find((each) => each === text.replace(/^-/, '').toLowerCase());
  if (!by) throw new Error(`Runs cannot be sorted by “${text}”. Use ${SORT_KEYS.join(', ')}, with a - for descending.`);
  return { by, descending: text.startsWith('-') };
}

function withDuration({ duration }: Request, text: string, nowMs: number): Request {
  const bound = text.startsWith('<') ? 'underMs' : 'overMs';
  const ms = /^[<>]/.test(text) ? spanMs(text.slice(1)) : undefined;
  if (ms === undefined) throw new Error(`“${text}” is not a bound, such as >10m or <30s.`);
  if (duration?.[bound] !== undefined) throw new Error(`“duration:${text[0]}” can be given only once.`);
  return { duration: { ...duration, [bound]: ms, nowMs } };
}

function spanMs(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  return unitMs && Number(amount) * unitMs;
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
  const ageMs = spanMs(text);
  if (ageMs !== undefined) return nowMs - ageMs;
  // A bare date would be read as UTC; people mean their own midnight.
  const ms = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.includes('T') ? text : `${text}T00:00`) : Number.NaN;
  if (Number.isNaN(ms)) throw new Error(`“${text}” is neither an age, such as 2h, nor a date, such as 2026-03-01.`);
  return ms;
}
