import type { FacetRequest } from '../live/topics';
import { LABEL } from '../model/labels';
import { listOf } from './parse';
import { termValues, withTerm } from './terms';

export type FacetKey = 'namespace' | 'template' | 'cron' | 'label';

/** Where the values of a term come from. */
export const FACET_SOURCES: Readonly<Record<FacetKey, FacetRequest>> = {
  namespace: { facet: 'namespace' },
  template: { facet: 'template' },
  cron: { facet: 'label', prefix: `${LABEL.cronWorkflow}=` },
  label: { facet: 'label', exceptPrefix: 'workflows.argoproj.io/' },
};

/** A run must have every chosen label, and any one of the chosen values of the other terms. */
export function isAnyOf(key: FacetKey): boolean {
  return key !== 'label';
}

export function chosenValues(query: string, key: FacetKey): string[] {
  const values = termValues(query, key);
  return [...new Set(isAnyOf(key) ? values.flatMap(listOf) : values)];
}

export function withChosen(query: string, key: FacetKey, values: readonly string[]): string {
  return withTerm(query, key, ...(isAnyOf(key) ? [values.join(',')] : values));
}
