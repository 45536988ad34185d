import { listContent, type ReadBudget } from '@/controller/adapters/artifacts/listing';
import { getOrInsert } from '@/lib/base/maps';
import { storeOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { RunFilter } from '@/lib/model/run-query';
import { type Comparison, compareRuns } from '@/lib/views/comparison';
import { type Estimates, estimateFrom } from '@/lib/views/estimates';
import { type Why, whyOf } from '@/lib/views/why';
import type { Caller, Context } from './context';
import { visibleLocks } from './live/locks-feed';
import { getVisibleRun } from './visible-run';

const ESTIMATE_RUNS = 5;
/** No further run is loaded once those loaded have this many nodes. */
const ESTIMATE_NODES = 2000;
/** How much of their artifacts a comparison of two runs reads. */
const COMPARED: ReadBudget = { bytes: 64 * 2 ** 20, files: 2000 };
const LINEAGE_LABELS = [LABEL.cronWorkflow, LABEL.workflowTemplate, LABEL.clusterWorkflowTemplate];

/** Every wait and root failure of a run, in words. */
export async function explainRun(context: Context, caller: Caller, key: RunKey): Promise<Why> {
  const run = await getVisibleRun(context, caller, key);
  const locks = await visibleLocks({ context, caller });
  return whyOf(run, { nowMs: context.clock.now(), locks, writeWait: context.insight.writeWait(key) });
}

/** What retries took out of a run, oldest first. */
export async function listRetiredNodes(context: Context, caller: Caller, key: RunKey): Promise<{ nodes: RunNode[] }> {
  await getVisibleRun(context, caller, key);
  return { nodes: await context.allRuns.retiredNodes(key) };
}

/** From the last runs of the same schedule, template or generated name that succeeded before this one was made. */
export async function estimateRun(context: Context, caller: Caller, key: RunKey): Promise<{ estimates?: Estimates }> {
  const run = await getVisibleRun(context, caller, key);
  const { namespace, uid, creationTimestamp } = run.metadata;
  const lineage = lineageFilter(run);
  if (!lineage || !(await context.access.allows(caller, { verb: 'list', resource: 'workflows', namespace }))) return {};
  const { runs } = await context.allRuns.list({
    ...lineage,
    namespaces: [namespace],
    phases: ['Succeeded'],
    // Creation times are whole seconds.
    createdBeforeMs: Date.parse(creationTimestamp) + 1000,
    limit: ESTIMATE_RUNS + 1,
  });
  const earlier: Run[] = [];
  for (const summary of runs.filter((each) => each.uid !== uid).slice(0, ESTIMATE_RUNS)) {
    if (earlier.reduce((sum, { nodes }) => sum + nodes.size, 0) >= ESTIMATE_NODES) break;
    const loaded = await context.allRuns.get(summary);
    if (loaded && hasSameLineage(loaded, run)) earlier.push(loaded);
  }
  return { estimates: estimateFrom(earlier) };
}

function lineageFilter({ metadata, spec }: Run): RunFilter | undefined {
  const label = LINEAGE_LABELS.find((each) => metadata.labels?.[each]);
  if (label) return { labelSelector: `${label}=${metadata.labels?.[label]}` };
  if (spec.workflowTemplateRef) return { templates: [spec.workflowTemplateRef.name] };
  return metadata.generateName ? { namePrefix: metadata.generateName } : undefined;
}

/**
 * The prefix `etl-` also finds the runs of `etl-eu-`, and a template also finds the runs that only call it. A retried
 * run's times leave out what it kept.
 */
function hasSameLineage(earlier: Run, run: Run): boolean {
  const { namePrefix, templates } = lineageFilter(run) ?? {};
  if (namePrefix && earlier.metadata.generateName !== namePrefix) return false;
  return earlier.status.epoch === 0 && (!templates || earlier.spec.workflowTemplateRef?.name === templates[0]);
}

/** How a resubmitted run differs from the one that it was made from. */
export async function compareWithOriginal(
  context: Context,
  caller: Caller,
  key: RunKey,
  signal: AbortSignal,
): Promise<Comparison> {
  const run = await getVisibleRun(context, caller, key);
  const name = run.metadata.labels?.[LABEL.resubmittedFrom];
  if (!name) throw new HeadwayError('Invalid', `"${key.name}" was not resubmitted from another run`);
  const original = await getVisibleRun(context, caller, { namespace: key.namespace, name });
  const budget = { ...COMPARED };
  // One step's output is the next one's input.
  const listings = new Map<string, Promise<string>>();
  return compareRuns(original, run, (owner, artifact) =>
    getOrInsert(listings, JSON.stringify([storeOf(artifact), artifact.subPath]), () =>
      listContent((path) => context.artifacts.open(owner, artifact, { path, signal }), budget),
    ),
  );
}
