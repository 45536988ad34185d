import type { ObjectMeta, StringMap } from './objects';

const ARGO = 'workflows.argoproj.io';

export const LABEL = {
  phase: `${ARGO}/phase`,
  completed: `${ARGO}/completed`,
  workflow: `${ARGO}/workflow`,
  onExit: `${ARGO}/on-exit`,
  workflowTemplate: `${ARGO}/workflow-template`,
  clusterWorkflowTemplate: `${ARGO}/cluster-workflow-template`,
  cronWorkflow: `${ARGO}/cron-workflow`,
  eventBinding: `${ARGO}/workflow-event-binding`,
  resubmittedFrom: `${ARGO}/resubmitted-from-workflow`,
  creator: `${ARGO}/creator`,
  creatorEmail: `${ARGO}/creator-email`,
  actor: `${ARGO}/actor`,
  actorEmail: `${ARGO}/actor-email`,
  action: `${ARGO}/action`,
  archivingStatus: `${ARGO}/workflow-archiving-status`,
  instanceId: `${ARGO}/controller-instanceid`,
  configMapType: `${ARGO}/configmap-type`,
  reportOutputsCompleted: `${ARGO}/report-outputs-completed`,
  /** The id of the backfill that started the run. */
  backfill: 'headway.dev/backfill',
} as const;

export const ANNOTATION = {
  podNameFormat: `${ARGO}/pod-name-format`,
  scheduledTime: `${ARGO}/scheduled-time`,
  title: `${ARGO}/title`,
  description: `${ARGO}/description`,
  displayName: `${ARGO}/display-name`,
  nodeName: `${ARGO}/node-name`,
  nodeId: `${ARGO}/node-id`,
  progress: `${ARGO}/progress`,
  runsAnywhere: 'headway.dev/runs-anywhere',
  /** What `headway run` was told, as JSON, for `--resume`. */
  runOptions: 'headway.dev/run-options',
  /** The findings of `headway test --failures` that the author means to have. */
  accept: 'headway.dev/accept',
} as const;

/** Its author says that its steps need nothing from their images. */
export function runsAnywhere({ annotations }: ObjectMeta): boolean {
  return annotations?.[ANNOTATION.runsAnywhere] === 'true';
}

/** The annotations that a template or a schedule passes on to its runs. */
export function inheritedAnnotations(source: ObjectMeta = {}): StringMap {
  return runsAnywhere(source) ? { [ANNOTATION.runsAnywhere]: 'true' } : {};
}
