import type { ObjectMeta, StringMap } from './objects';

const ARGO = 'workflows.argoproj.io';

export const LABEL = {
  phase: `${ARGO}/phase`,
  completed: `${ARGO}/completed`,
  workflow: `${ARGO}/workflow`,
  component: `${ARGO}/component`,
  onExit: `${ARGO}/on-exit`,
  workflowTemplate: `${ARGO}/workflow-template`,
  clusterWorkflowTemplate: `${ARGO}/cluster-workflow-template`,
  cronWorkflow: `${ARGO}/cron-workflow`,
  eventBinding: `${ARGO}/workflow-event-binding`,
  resubmittedFrom: `${ARGO}/resubmitted-from-workflow`,
  creator: `${ARGO}/creator`,
  creatorEmail: `${ARGO}/creator-email`,
  creatorUsername: `${ARGO}/creator-preferred-username`,
  actor: `${ARGO}/actor`,
  actorEmail: `${ARGO}/actor-email`,
  actorUsername: `${ARGO}/actor-preferred-username`,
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

/** What a controller records on a schedule. */
const RECORDED = /^(cronworkflows\.argoproj\.io\/|headway\.dev\/(schedule-ledger|backfills)$)/;
/** kubectl keeps a copy of the whole object in an annotation, a Secret's values included. */
const STAMPED = /^(workflows\.argoproj\.io\/(creator|actor|action)|kubectl\.kubernetes\.io\/)/;

function entriesWhere(map: StringMap | undefined, keeps: (key: string) => boolean): StringMap | undefined {
  const entries = Object.entries(map ?? {}).filter(([key]) => keeps(key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Of labels or annotations, those that no server or controller wrote. */
export function authored(map: StringMap | undefined): StringMap | undefined {
  return entriesWhere(map, (key) => !RECORDED.test(key) && !STAMPED.test(key));
}

/** The annotations of a replacement, which must not undo what a controller has recorded. */
export function keepingRecords(stored: ObjectMeta, wanted: ObjectMeta): StringMap | undefined {
  const records = entriesWhere(stored.annotations, (key) => RECORDED.test(key));
  return records ? { ...wanted.annotations, ...records } : wanted.annotations;
}
