// The rules of each kind, for a manifest that has the right shape.

import type { CronWorkflow, Workflow, WorkflowEventBinding } from '../../model/manifest';
import type { ConfigMap, KubeObject, Secret } from '../../model/objects';
import type { WorkflowTest } from '../../model/workflow-test';
import { parsePattern, TOO_MANY_SCHEDULES } from '../cron-pattern';
import { checkExpression } from '../expr';
import { LIMITS } from '../limits';
import { zoneNamed } from '../time-zone';
import type { ValidationContext } from './context';
import { checkMetadata, checkName, DATA_KEY } from './names';
import type { Place } from './place';
import type { SHAPES } from './schema/kinds';
import { checkSpec } from './spec';
import { checkExpressionAt } from './variables';
import { checkWorkflowTest } from './workflow-test';

type KindRule = (manifest: KubeObject, at: Place, context: ValidationContext) => void;

/** A workflow's name becomes the value of a label. */
const MAX_WORKFLOW_NAME_LENGTH = 63;
/** Its workflows add a dash and ten digits. */
const MAX_CRON_NAME_LENGTH = 52;
const MAX_OBJECT_NAME_LENGTH = 253;

function rule<T extends KubeObject>(
  longestName: number,
  check: (manifest: T, at: Place, context: ValidationContext) => void,
): KindRule {
  return (manifest, at, context) => {
    const canBeNamedAtSubmission = manifest.kind === 'Workflow' && !context.submitting;
    checkMetadata(manifest.metadata, longestName, at.in('metadata'), canBeNamedAtSubmission ? 'warning' : 'error');
    check(manifest as T, at, context);
  };
}

function checkWorkflow({ metadata, spec }: Workflow, at: Place, context: ValidationContext): void {
  checkSpec(spec, at.in('spec'), { metadata, needsValues: context.submitting ?? false }, context);
}

function checkTemplate({ kind, metadata, spec }: Workflow, at: Place, context: ValidationContext): void {
  const asTemplate = { name: metadata.name ?? '', clusterScope: kind === 'ClusterWorkflowTemplate' };
  checkSpec(spec, at.in('spec'), { metadata, asTemplate, needsValues: false }, context);
}

function checkCron({ spec }: CronWorkflow, top: Place, context: ValidationContext): void {
  const at = top.in('spec');
  const schedules = at.each('schedules', spec.schedules);
  if (spec.schedule) schedules.push([spec.schedule, at.in('schedule')]);
  if (schedules.length === 0) at.error("a cron workflow needs at least one schedule in 'schedules'");
  if (spec.schedule && schedules.length > 1) at.in('schedule').error("give either 'schedule' or 'schedules'");
  if (schedules.length > LIMITS.schedules) at.in('schedules').error(TOO_MANY_SCHEDULES);
  else for (const [schedule, place] of schedules) place.attempt('error', () => parsePattern(schedule, 'UTC'));
  at.in('timezone').attempt('error', () => zoneNamed(spec.timezone ?? ''));
  if ((spec.startingDeadlineSeconds ?? 0) < 0) at.in('startingDeadlineSeconds').error('this must not be negative');
  checkExpressionAt(spec.stopStrategy?.expression, at.in('stopStrategy', 'expression'));
  checkSpec(spec.workflowSpec, at.in('workflowSpec'), { metadata: spec.workflowMetadata, needsValues: true }, context);
}

function checkEventBinding({ spec }: WorkflowEventBinding, top: Place): void {
  top.in('spec', 'event', 'selector').attempt('error', () => checkExpression(spec.event.selector));
  const at = top.in('spec', 'submit', 'arguments');
  for (const [{ valueFrom }, place] of at.each('parameters', spec.submit?.arguments?.parameters)) {
    checkExpressionAt(valueFrom?.event, place.in('valueFrom', 'event'));
  }
}

function checkData(data: ConfigMap['data'], at: Place, encoding: 'text' | 'base64'): void {
  for (const [key, value] of Object.entries(data ?? {})) {
    checkName(key, DATA_KEY, at.in(key));
    const compact = encoding === 'base64' ? value.replace(/[\r\n]/g, '') : '';
    if (compact.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(compact)) at.in(key).error('this must be base64');
  }
}

export const RULES: Readonly<Record<keyof typeof SHAPES, KindRule>> = {
  Workflow: rule(MAX_WORKFLOW_NAME_LENGTH, checkWorkflow),
  WorkflowTemplate: rule(MAX_WORKFLOW_NAME_LENGTH, checkTemplate),
  ClusterWorkflowTemplate: rule(MAX_WORKFLOW_NAME_LENGTH, checkTemplate),
  CronWorkflow: rule(MAX_CRON_NAME_LENGTH, checkCron),
  WorkflowEventBinding: rule(MAX_OBJECT_NAME_LENGTH, checkEventBinding),
  ConfigMap: rule(MAX_OBJECT_NAME_LENGTH, ({ data, binaryData }: ConfigMap, at) => {
    checkData(data, at.in('data'), 'text');
    checkData(binaryData, at.in('binaryData'), 'base64');
  }),
  Secret: rule(MAX_OBJECT_NAME_LENGTH, ({ data, stringData }: Secret, at) => {
    checkData(data, at.in('data'), 'base64');
    checkData(stringData, at.in('stringData'), 'text');
  }),
  // It is never stored, so its name may be a sentence.
  WorkflowTest: (manifest, at) => checkWorkflowTest(manifest as WorkflowTest, at),
};
