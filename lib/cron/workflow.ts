import { ARGO_API_VERSION, CRON_WORKFLOW } from '../model/kinds';
import { ANNOTATION, inheritedAnnotations, LABEL } from '../model/labels';
import type { CronWorkflow, Workflow } from '../model/manifest';
import type { Stored } from '../model/objects';
import { toTimestamp } from '../model/time';

const INHERITED_LABELS: readonly string[] = [
  LABEL.instanceId,
  LABEL.creator,
  LABEL.creatorEmail,
  LABEL.creatorUsername,
];

/** A slot has one name, which is what keeps it from running twice. */
export function slotRunName({ metadata }: Stored<CronWorkflow>, slotMs: number): string {
  return `${metadata.name}-${Math.floor(slotMs / 1000)}`;
}

/** A run outside the schedule, under a generated name, as `argo submit --from cronwf/...` makes one. */
export function workflowFromCron({ metadata, spec }: Stored<CronWorkflow>, scheduledMs: number): Workflow {
  const { name, namespace, uid } = metadata;
  const { labels, annotations, finalizers } = spec.workflowMetadata ?? {};
  const inherited = Object.entries(metadata.labels ?? {}).filter(([key]) => INHERITED_LABELS.includes(key));
  const owner = { apiVersion: ARGO_API_VERSION, kind: CRON_WORKFLOW.kind, name, uid };
  return {
    apiVersion: ARGO_API_VERSION,
    kind: 'Workflow',
    metadata: {
      generateName: `${name}-`,
      namespace,
      labels: { ...Object.fromEntries(inherited), ...labels, [LABEL.cronWorkflow]: name },
      annotations: {
        [ANNOTATION.scheduledTime]: toTimestamp(scheduledMs),
        ...inheritedAnnotations(metadata),
        ...annotations,
      },
      ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }],
      finalizers,
    },
    spec: spec.workflowSpec,
  };
}

export function workflowForSlot(cron: Stored<CronWorkflow>, slotMs: number): Workflow {
  const workflow = workflowFromCron(cron, slotMs);
  return { ...workflow, metadata: { ...workflow.metadata, generateName: undefined, name: slotRunName(cron, slotMs) } };
}
