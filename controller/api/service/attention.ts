import * as z from 'zod';
import { quietMsOf } from '@/controller/config/quiet';
import {
  type AttentionList,
  type Concern,
  compareConcerns,
  type Episode,
  isAbout,
  resourceOf,
  withoutHidden,
} from '@/lib/attention/concern';
import { runKeyOf, runsInTheWay, stuckConcern, stuckOnLocks } from '@/lib/attention/stuck';
import { ignoreCodes } from '@/lib/model/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { authorise } from './authorise';
import type { Context } from './context';
import { filterByListAccess } from './live/list-access';
import { parseRequest } from './request';

const MAX_LISTED = 200;
export const SEEN = z.strictObject({ ids: z.array(z.string()).max(MAX_LISTED), seen: z.boolean().default(true) });

async function masked<Shown extends Concern>(context: Context, concerns: readonly Shown[]): Promise<Shown[]> {
  const named = concerns.flatMap(({ evidence }) => evidence.flatMap(({ namespaces = [] }) => namespaces));
  const visible = new Set(await filterByListAccess(context, 'workflows', named, (each) => each));
  return concerns.map((concern) => withoutHidden(concern, (namespace) => visible.has(namespace)));
}

/** A message of a failed step may tell as much as its run, so this takes the right to list runs, as the list of runs does. */
export async function visibleEpisodes(context: Context): Promise<Episode[]> {
  const all = await context.attention.episodes();
  const visible: Episode[] = [];
  for (const resource of ['workflows', CRON_WORKFLOW.plural]) {
    const own = all.filter((episode) => resourceOf(episode) === resource);
    visible.push(...(await filterByListAccess(context, resource, own, ({ namespace }) => namespace)));
  }
  return visible;
}

/** What nobody has seen comes first, so that it is never left out for what somebody has. */
export async function listAttention(
  context: Context,
  wanted: (episode: Episode) => boolean = () => true,
): Promise<AttentionList> {
  const all = (await visibleEpisodes(context))
    .filter(wanted)
    .sort((a, b) => Number(a.seenBy !== undefined) - Number(b.seenBy !== undefined) || compareConcerns(a, b));
  const listed = await masked(context, all.slice(0, MAX_LISTED));
  const episodes = listed.map((episode) => [episode.id, { ...episode, receivers: undefined, work: undefined }]);
  return { episodes: Object.fromEntries(episodes), more: all.length - listed.length };
}

/** It takes them out of everybody's count, so it takes the right to act on them. One that has cleared is passed over. */
export async function markSeen(context: Context, body: unknown): Promise<{ count: number }> {
  const { ids, seen } = parseRequest(SEEN, body);
  const chosen = (await visibleEpisodes(context)).filter(({ id }) => ids.includes(id));
  for (const episode of chosen)
    await authorise(context, { verb: 'update', resource: resourceOf(episode), namespace: episode.namespace });
  await context.attention.markSeen(
    chosen.map(({ id }) => id),
    seen ? context.caller.name : undefined,
  );
  return { count: chosen.length };
}

/** For a caller who may get the run. Whether it is stuck is worked out afresh, so that a script need not wait for it. */
export async function concernsOfRun(context: Context, run: Run): Promise<Concern[]> {
  const stored = (await context.attention.episodes().catch(ignoreCodes('Unavailable'))) ?? [];
  const others = stored.filter((each) => isAbout(each, run.metadata) && each.kind !== 'stuck');
  const locks = hasEnded(run.status.phase) ? [] : context.insight.locks();
  const needed = runsInTheWay(locks, keyText(run.metadata));
  const waiting = new Map<string, Run | undefined>();
  for (const party of locks.flatMap(({ queue }) => queue)) {
    if (party.nodeId && needed.has(runKeyOf(party)) && !waiting.has(runKeyOf(party)))
      waiting.set(runKeyOf(party), await context.store.runs.get({ namespace: party.namespace, name: party.workflow }));
  }
  const onLocks = stuckOnLocks({
    locks,
    runOf: (party) => waiting.get(runKeyOf(party)),
    patienceMs: quietMsOf(context.config),
  });
  const stuck = stuckConcern(run, onLocks.get(keyText(run.metadata)));
  const concerns = others.map(({ receivers, work, ...concern }): Concern => concern);
  return masked(context, [...(stuck ? [stuck] : []), ...concerns].sort(compareConcerns));
}
