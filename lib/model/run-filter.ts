// What a `RunFilter` means. Stores that filter in SQL are tested against this.
import { ANNOTATION, LABEL } from './labels';
import type { StringMap } from './objects';
import { hasEnded, type RunPhase } from './phases';
import { pageOf, runDurationMs } from './run-order';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from './run-query';
import { matchesSelector, parseSelector } from './selectors';
import type { RunSummary } from './summary';

/** A run's own labels, and the two that Argo derives from its phase. */
export function selectableLabels({ labels, phase }: RunSummary): StringMap {
  return { ...labels, [LABEL.phase]: phase, [LABEL.completed]: String(hasEnded(phase)) };
}

export function searchableText({ name, annotations, template, message, parameters }: RunSummary): string {
  const parts = [name, annotations[ANNOTATION.title], template?.name, message, ...Object.values(parameters)];
  return searchWords(parts.join(' ')).join(' ');
}

export function searchWords(text = ''): string[] {
  return text.toLowerCase().match(/[^\s\p{Cc}]+/gu) ?? [];
}

/** Reads the filter once, for use on many runs. Throws Invalid if its selector is malformed. */
export function runMatcher(filter: RunFilter): (summary: RunSummary) => boolean {
  const selector = parseSelector(filter.labelSelector);
  const words = searchWords(filter.text);
  const parameters = Object.entries(filter.parameters ?? {});
  const templates = filter.templates?.flatMap(scopedTemplates);
  return (run) =>
    inNamespaces(filter.namespaces, run.namespace) &&
    (filter.phases?.includes(run.phase) ?? true) &&
    (filter.name ?? run.name) === run.name &&
    (filter.uids?.includes(run.uid) ?? true) &&
    run.name.startsWith(filter.namePrefix ?? '') &&
    (templates?.some((template) => run.templates?.includes(template)) ?? true) &&
    (filter.createdAfterMs === undefined || run.createdMs >= filter.createdAfterMs) &&
    isBefore(run.createdMs, filter.createdBeforeMs) &&
    (filter.activeAfterMs === undefined || !isBefore(run.finishedMs, filter.activeAfterMs)) &&
    lasts(run, filter.duration) &&
    isBefore(run.finishedMs, filter.finishedBeforeMs) &&
    isBefore(run.expiresMs, filter.expiresBeforeMs) &&
    parameters.every(([name, value]) => run.parameters[name] === value) &&
    (selector.length === 0 || matchesSelector(selectableLabels(run), selector)) &&
    (words.length === 0 || hasWords(searchableText(run), words));
}

function hasWords(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.includes(word));
}

function isBefore(timeMs: number | undefined, boundMs: number | undefined): boolean {
  return boundMs === undefined || (timeMs !== undefined && timeMs < boundMs);
}

function lasts(run: RunSummary, bounds: RunFilter['duration']): boolean {
  if (!bounds) return true;
  const { overMs = -Infinity, underMs = Infinity, nowMs } = bounds;
  return runDurationMs(run, nowMs) > overMs && runDurationMs(run, nowMs) < underMs;
}

export function scopedTemplates(template: string): string[] {
  return template.includes('/') ? [template] : [`namespaced/${template}`, `cluster/${template}`];
}

/** `RunStore.list`, for runs that are held in memory. */
export function listRuns(summaries: Iterable<RunSummary>, query: RunQuery): RunPage {
  return pageOf([...summaries].filter(runMatcher(query)), query);
}

/** `RunStore.count`, for runs that are held in memory. */
export function countRuns(summaries: Iterable<RunSummary>, filter: RunFilter): PhaseCounts {
  const found = [...summaries].filter(runMatcher(filter));
  return countsOf((phase) => found.filter((run) => run.phase === phase).length);
}

/** `RunStore.countBy`, for runs that are held in memory. */
export function countRunsBy(summaries: Iterable<RunSummary>, facet: Facet, filter: RunFilter): FacetCounts {
  const values = [...summaries].filter(runMatcher(filter)).flatMap((run) => facetValues(run, facet));
  return addCounts(values.map((value) => [value, 1]));
}

function facetValues(run: RunSummary, facet: Facet): readonly string[] {
  if (facet === 'namespace') return [run.namespace];
  if (facet === 'template') return run.templates ?? [];
  return Object.entries(facet === 'label' ? selectableLabels(run) : run.parameters).map((pair) => pair.join('='));
}

export function addCounts(counts: Iterable<readonly [value: string, count: number]>): FacetCounts {
  const sums = new Map<string, number>();
  for (const [value, count] of counts) sums.set(value, (sums.get(value) ?? 0) + count);
  return sums;
}

export function countsOf(count: (phase: RunPhase) => number): PhaseCounts {
  return {
    Pending: count('Pending'),
    Running: count('Running'),
    Succeeded: count('Succeeded'),
    Failed: count('Failed'),
    Error: count('Error'),
  };
}

/** With no list, every namespace is meant. */
export function inNamespaces(namespaces: RunFilter['namespaces'], namespace: string): boolean {
  return namespaces?.includes(namespace) ?? true;
}
