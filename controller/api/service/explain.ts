import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ReadBudget } from '@/controller/adapters/artifacts/listing';
import { inSlices } from '@/controller/base/slices';
import { earlierRuns } from '@/controller/reconcilers/earlier-runs';
import type { Explanation } from '@/lib/attention/concern';
import { getOrInsert } from '@/lib/base/maps';
import { storeOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import { type Comparison, compareRuns, type ListArtifact } from '@/lib/views/comparison';
import { type Estimates, estimateFrom } from '@/lib/views/estimates';
import { explaining } from '@/lib/views/why';
import { concernsOfRun } from './attention';
import { allows } from './authorise';
import type { Context } from './context';
import { visibleLocks } from './live/locks-feed';
import { getVisibleRun } from './visible-run';

const ESTIMATED_FROM = { runs: 5, nodes: 2000 };
/** How much of their artifacts a comparison of two runs reads. */
const COMPARED: ReadBudget = { bytes: 64 * 2 ** 20, files: 2000 };

/** Every wait and root failure of a run, in words. */
export async function explainRun(context: Context, key: RunKey): Promise<Explanation> {
  const run = await getVisibleRun(context, key);
  const locks = await visibleLocks(context);
  const why = await inSlices(
    explaining(run, { nowMs: context.clock.now(), locks, writeWait: context.insight.writeWait(key) }),
  );
  const attention = await concernsOfRun(context, run);
  return { ...why, stuck: why.stuck ?? attention.find(({ kind }) => kind === 'stuck'), attention };
}

/** What retries took out of a run, oldest first. */
export async function listRetiredNodes(context: Context, key: RunKey): Promise<{ nodes: RunNode[] }> {
  await getVisibleRun(context, key);
  return { nodes: await context.allRuns.retiredNodes(key) };
}

/** From the last runs of the same schedule, template or generated name that succeeded before this one was made. */
export async function estimateRun(context: Context, key: RunKey): Promise<{ estimates?: Estimates }> {
  const run = await getVisibleRun(context, key);
  const mayList = await allows(context, {
    verb: 'list',
    resource: 'workflows',
    namespace: key.namespace,
  });
  return mayList ? { estimates: estimateFrom(await earlierRuns(context.allRuns, run, ESTIMATED_FROM)) } : {};
}

/** How a resubmitted run differs from the one that it was made from. */
export async function compareWithOriginal(context: Context, key: RunKey, signal: AbortSignal): Promise<Comparison> {
  const run = await getVisibleRun(context, key);
  const name = run.metadata.labels?.[LABEL.resubmittedFrom];
  if (!name) throw new HeadwayError('Invalid', `"${key.name}" was not resubmitted from another run`);
  const original = await getVisibleRun(context, { namespace: key.namespace, name });
  const budget = { ...COMPARED };
  // One step's output is the next one's input.
  const { listContent } = await import('@/controller/adapters/artifacts/listing');
  const listings = new Map<string, Promise<string>>();
  const list: ListArtifact = (owner, artifact) =>
    getOrInsert(listings, JSON.stringify([storeOf(artifact), artifact.subPath]), () =>
      listContent((path) => context.artifacts.open(owner, artifact, { path, signal }), budget),
    );
  return compareRuns(original, run, list, () => nextTurn(undefined, { signal }));
}
