import type { AllRuns } from '@/controller/ports/all-runs';
import { LABEL } from '@/lib/model/labels';
import type { Run } from '@/lib/model/run';
import type { RunFilter } from '@/lib/model/run-query';

const LINEAGE_LABELS = [LABEL.cronWorkflow, LABEL.workflowTemplate, LABEL.clusterWorkflowTemplate];

/**
 * The last runs of the same schedule, template or generated name that succeeded before this one was made. No further
 * one is loaded once those loaded have `limits.nodes`.
 */
export async function earlierRuns(allRuns: AllRuns, run: Run, limits: { runs: number; nodes: number }): Promise<Run[]> {
  const { namespace, uid, creationTimestamp } = run.metadata;
  const lineage = lineageFilter(run);
  if (!lineage) return [];
  const { runs } = await allRuns.list({
    ...lineage,
    namespaces: [namespace],
    phases: ['Succeeded'],
    // Creation times are whole seconds.
    createdBeforeMs: Date.parse(creationTimestamp) + 1000,
    limit: limits.runs + 1,
  });
  const earlier: Run[] = [];
  for (const summary of runs.filter((each) => each.uid !== uid).slice(0, limits.runs)) {
    if (earlier.reduce((sum, { nodes }) => sum + nodes.size, 0) >= limits.nodes) break;
    const loaded = await allRuns.get(summary);
    if (loaded && hasSameLineage(loaded, run)) earlier.push(loaded);
  }
  return earlier;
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
