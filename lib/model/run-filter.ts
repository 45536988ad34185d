// What a `RunFilter` means, and the order of a list. Stores that filter in SQL are tested against this.
import { HeadwayError } from './errors';
import { ANNOTATION, LABEL } from './labels';
import type { StringMap } from './objects';
import { hasEnded, type RunPhase } from './phases';
import type { PhaseCounts, RunFilter, RunPage, RunQuery } from './run-query';
import { matchesSelector, parseSelector } from './selectors';
import type { RunSummary } from './summary';

const TIME_DIGITS = 13;
export const UID_TAIL_LENGTH = 12;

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
  return (run) =>
    inNamespaces(filter.namespaces, run.namespace) &&
    (filter.phases?.includes(run.phase) ?? true) &&
    (filter.name ?? run.name) === run.name &&
    (filter.uid ?? run.uid) === run.uid &&
    run.name.startsWith(filter.namePrefix ?? '') &&
    (filter.template === undefined || filter.template === run.template?.name) &&
    (filter.createdAfterMs === undefined || run.createdMs >= filter.createdAfterMs) &&
    isBefore(run.createdMs, filter.createdBeforeMs) &&
    isBefore(run.finishedMs, filter.finishedBeforeMs) &&
    isBefore(run.expiresMs, filter.expiresBeforeMs) &&
    parameters.every(([name, value]) => run.parameters[name] === value) &&
    (selector.length === 0 || matchesSelector(selectableLabels(run), selector)) &&
    words.every((word) => searchableText(run).includes(word));
}

function isBefore(timeMs: number | undefined, boundMs: number | undefined): boolean {
  return boundMs === undefined || (timeMs !== undefined && timeMs < boundMs);
}

/**
 * A run's place in every list, the greatest first; a page's cursor is the place of its last run. Creation times are
 * whole seconds, so the end of the uid breaks ties, and the SQLite store makes uids whose ends rise.
 */
export function listPosition({ createdMs, uid }: Pick<RunSummary, 'createdMs' | 'uid'>): string {
  return `${String(createdMs).padStart(TIME_DIGITS, '0')}-${uid.slice(-UID_TAIL_LENGTH)}`;
}

export function compareNewestFirst(a: RunSummary, b: RunSummary): number {
  return (
    b.createdMs - a.createdMs || Number(listPosition(a) < listPosition(b)) - Number(listPosition(a) > listPosition(b))
  );
}

export function checkPaging({ limit, cursor }: RunQuery): void {
  if (!Number.isSafeInteger(limit) || limit < 1) throw new HeadwayError('Invalid', `a page cannot hold ${limit} runs`);
  if (cursor && !/^\d{13}-/.test(cursor)) throw new HeadwayError('Invalid', `"${cursor}" is not a cursor of this list`);
}

/** The page made of the first runs of a sorted list. One run beyond the limit shows that more follow. */
export function firstPage(sorted: readonly RunSummary[], limit: number): RunPage {
  const runs = sorted.slice(0, limit);
  const last = runs.at(-1);
  return last && sorted.length > limit ? { runs, next: listPosition(last) } : { runs };
}

/** Pages of the same query from two sources, as one. A run that moved from the first to the second is in it once. */
export function mergePages(pages: readonly RunPage[], limit: number): RunPage {
  const runs = new Map(pages.flatMap((page) => page.runs).map((run) => [run.uid, run]));
  const page = firstPage([...runs.values()].sort(compareNewestFirst), limit);
  const last = page.runs.at(-1);
  return last && pages.some(({ next }) => next) ? { ...page, next: listPosition(last) } : page;
}

/** `RunStore.list`, for runs that are held in memory. */
export function listRuns(summaries: Iterable<RunSummary>, query: RunQuery): RunPage {
  checkPaging(query);
  const { cursor, limit } = query;
  const found = [...summaries].filter(runMatcher(query)).filter((run) => !cursor || listPosition(run) < cursor);
  return firstPage(found.sort(compareNewestFirst), limit);
}

/** `RunStore.count`, for runs that are held in memory. */
export function countRuns(summaries: Iterable<RunSummary>, filter: RunFilter): PhaseCounts {
  const found = [...summaries].filter(runMatcher(filter));
  return countsOf((phase) => found.filter((run) => run.phase === phase).length);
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
