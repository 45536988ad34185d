// The episodes of runs that have failed. Unlike the others, they outlast their cause.
import type { Episode } from '@/lib/attention/concern';
import { failureOf, workOf } from '@/lib/attention/failure';
import { LABEL } from '@/lib/model/labels';
import type { Run } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { DAY_MS } from '@/lib/model/time';
import { type Details, type EpisodeChanges, shortHash } from './episode-changes';

const MAX_AGE_MS = 7 * DAY_MS;
const MAX_OPEN = 2000;

function failuresIn(changes: EpisodeChanges): Episode[] {
  return changes.all().filter(({ kind }) => kind === 'failed');
}

/** For a run that has just ended. A success clears the failures of the same work that came before it. */
export async function noteEnd(changes: EpisodeChanges, run: Run, details: Details): Promise<void> {
  const { metadata, status } = run;
  const work = shortHash(workOf(run));
  if (status.phase !== 'Succeeded') {
    const failure = failureOf(summarize(run));
    return failure && changes.raise({ ...failure, work }, details);
  }
  const original = metadata.labels?.[LABEL.resubmittedFrom];
  for (const episode of failuresIn(changes)) {
    const isSameWork = episode.work === work || (episode.namespace === metadata.namespace && episode.name === original);
    // One that was under way already says nothing of a mend.
    if (isSameWork && episode.sinceMs <= (status.startedMs ?? 0))
      changes.clear(episode, `A later run, ${metadata.name}, has succeeded.`);
  }
}

/** Drops the old ones without a word. Gives the time at which the next is due. */
export function expireFailures(changes: EpisodeChanges, nowMs: number): number {
  const newestFirst = failuresIn(changes).sort((a, b) => b.sinceMs - a.sinceMs);
  const kept = newestFirst.filter(({ sinceMs }) => sinceMs + MAX_AGE_MS > nowMs).slice(0, MAX_OPEN);
  for (const episode of newestFirst.slice(kept.length)) changes.clear(episode);
  return (kept.at(-1)?.sinceMs ?? Number.POSITIVE_INFINITY) + MAX_AGE_MS;
}
