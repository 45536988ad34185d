import { LABEL } from '../model/labels';
import { RUN_PHASES } from '../model/phases';
import type { RunSummary } from '../model/summary';
import { QUERY_FIELDS } from './parse';
import { splitTerms, termText } from './terms';

const MAX_COMPLETIONS = 9;
const AGES = ['15m', '1h', '24h', '7d', '30d'];

export interface Completion {
  readonly label: string;
  readonly hint?: string;
  /** The whole query once it is chosen. */
  readonly query: string;
}

/** Ways to finish the last word, with values taken from the runs at hand. */
export function completeQuery(query: string, runs: readonly RunSummary[]): Completion[] {
  const last = splitTerms(query).at(-1);
  const start = last?.end === query.length ? last.start : query.length;
  const typed = query.slice(start).toLowerCase();
  const keys = [
    ...[...QUERY_FIELDS].map(([key, { hint }]) => ({ label: `${key}:`, hint })),
    { label: 'param.', hint: 'A parameter, as in param.region=eu' },
  ];
  const values = typed === '' ? [] : [...new Set(knownTerms(runs))].map((label) => ({ label, hint: undefined }));
  return [...keys, ...values]
    .filter(({ label }) => label.toLowerCase().startsWith(typed) && label.length > typed.length)
    .slice(0, MAX_COMPLETIONS)
    .map((each) => ({ ...each, query: `${query.slice(0, start)}${each.label}${each.hint ? '' : ' '}` }));
}

function* knownTerms(runs: readonly RunSummary[]): Generator<string> {
  for (const phase of RUN_PHASES) yield termText('phase', phase.toLowerCase());
  for (const key of ['since', 'before']) for (const age of AGES) yield termText(key, age);
  for (const { namespace, template, labels, parameters } of runs) {
    yield termText('namespace', namespace);
    if (template) yield termText('template', template.name);
    for (const [key, value] of Object.entries(labels)) {
      if (key === LABEL.cronWorkflow) yield termText('cron', value);
      else if (!key.startsWith('workflows.argoproj.io/')) yield termText('label', `${key}=${value}`);
    }
    for (const [name, value] of Object.entries(parameters)) yield termText(`param.${name}`, value);
  }
}
