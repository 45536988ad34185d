// The order of a list of runs, and its pages. Stores that sort in SQL are tested against this.
import { HeadwayError } from './errors';
import type { RunOrder, RunPage, RunQuery } from './run-query';
import type { RunSummary } from './summary';

const TIME_DIGITS = 13;
export const UID_TAIL_LENGTH = 12;
/** The largest timestamp that fits in a list position. */
export const LATEST_MS = 10 ** TIME_DIGITS - 1;

/** Where a run stands in a list. */
export interface Place {
  readonly position: string;
  /** What the list is sorted by, if it has an order. */
  readonly value?: string | number;
}

type Paging = Pick<RunQuery, 'limit' | 'cursor' | 'order'>;

/**
 * Creation times are whole seconds, so the end of the uid breaks ties, and the SQLite store makes uids whose ends
 * rise.
 */
export function listPosition({ createdMs, uid }: Pick<RunSummary, 'createdMs' | 'uid'>): string {
  return `${String(createdMs).padStart(TIME_DIGITS, '0')}-${uid.slice(-UID_TAIL_LENGTH)}`;
}

export function lastStartMs({ startedMs, createdMs }: RunSummary): number {
  return startedMs ?? createdMs;
}

/** Over all its retries. An open run has taken until `nowMs`. */
export function runDurationMs(run: RunSummary, nowMs: number): number {
  return (run.finishedMs ?? nowMs) - lastStartMs(run) + (run.ranBeforeMs ?? 0);
}

function placeOf(run: RunSummary, order: RunOrder | undefined): Place {
  const position = listPosition(run);
  if (!order) return { position };
  // Open runs count as the longest, so that the order of the pages does not change with the clock.
  const values = {
    status: run.phase,
    name: run.name,
    started: lastStartMs(run),
    duration: runDurationMs(run, LATEST_MS),
  };
  return { position, value: values[order.by] };
}

function comparePlaces(a: Place, b: Place, order: RunOrder | undefined): number {
  const compare = (x: Place['value'] = 0, y: Place['value'] = 0): number => Number(x > y) - Number(x < y);
  return compare(a.value, b.value) * (order?.descending ? -1 : 1) || compare(b.position, a.position);
}

export function sortRuns(runs: Iterable<RunSummary>, order?: RunOrder): RunSummary[] {
  return [...runs]
    .map((run) => ({ run, place: placeOf(run, order) }))
    .sort((a, b) => comparePlaces(a.place, b.place, order))
    .map(({ run }) => run);
}

function cursorAfter(run: RunSummary, order: RunOrder | undefined): string {
  const { position, value } = placeOf(run, order);
  return order ? `${position} ${value}` : position;
}

/** The place after which a page starts. Throws Invalid if its size or its cursor is malformed. */
export function pageStart({ limit, cursor, order }: Paging): Place | undefined {
  if (!Number.isSafeInteger(limit) || limit < 1) throw new HeadwayError('Invalid', `a page cannot hold ${limit} runs`);
  if (!cursor) return undefined;
  const [, position, text] = /^(\d{13}-\S*)(?: (\S+))?$/.exec(cursor) ?? [];
  const isNumeric = order?.by === 'started' || order?.by === 'duration';
  if (!position || !order !== !text || (isNumeric && !/^-?\d{1,15}$/.test(text ?? '')))
    throw new HeadwayError('Invalid', `"${cursor}" is not a cursor of this list`);
  return { position, value: isNumeric ? Number(text) : text };
}

/** The page made of the first runs of a sorted list. One run beyond the limit shows that more follow. */
export function firstPage(sorted: readonly RunSummary[], { limit, order }: Paging): RunPage {
  const runs = sorted.slice(0, limit);
  const last = runs.at(-1);
  return last && sorted.length > limit ? { runs, next: cursorAfter(last, order) } : { runs };
}

/** The page that `paging` names, out of every run of the list. */
export function pageOf(runs: readonly RunSummary[], paging: Paging): RunPage {
  const { order } = paging;
  const start = pageStart(paging);
  const later = start ? runs.filter((run) => comparePlaces(start, placeOf(run, order), order) < 0) : runs;
  return firstPage(sortRuns(later, order), paging);
}

/** Pages of the same query from two sources, as one. A run that moved from the first to the second is in it once. */
export function mergePages(pages: readonly RunPage[], paging: Paging): RunPage {
  const runs = new Map(pages.flatMap((page) => page.runs).map((run) => [run.uid, run]));
  const page = firstPage(sortRuns(runs.values(), paging.order), paging);
  const last = page.runs.at(-1);
  return last && pages.some(({ next }) => next) ? { ...page, next: cursorAfter(last, paging.order) } : page;
}
