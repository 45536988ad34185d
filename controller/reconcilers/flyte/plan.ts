// What an action's spec asks for, decoded with Flyte's own protobuf bindings.
import { type DescMessage, fromBinary, type MessageShape } from '@bufbuild/protobuf';
import { durationMs } from '@bufbuild/protobuf/wkt';
import { type Container, type TaskTemplate, TaskTemplateSchema } from '@flyteorg/flyteidl2/flyteidl2/core/tasks_pb.ts';
import {
  type ConditionAction,
  ConditionActionSchema,
} from '@flyteorg/flyteidl2/flyteidl2/workflow/run_definition_pb.ts';
import type { Action, TaskActionSpec } from '@/lib/flyte/task-action';
import { messageOf } from '@/lib/model/json';

const IDENTITY_FIELDS = ['runName', 'project', 'domain', 'actionName'] as const;
const TASK_FIELDS = ['taskType', 'taskTemplate', 'inputUri', 'runOutputBase'] as const;
const TASK_TYPES = ['container', 'python', 'raw-container'];
/** Filling these in takes the typed inputs, or a place in the object store. */
const UNSUPPORTED_PLACEHOLDER = /\{\{\s*[.$](inputs\.[^\s}]+|taskTemplatePath)\s*\}\}/i;

export interface TaskPlan {
  readonly kind: 'task';
  readonly template: TaskTemplate;
  readonly container: Container;
  readonly maxAttempts: number;
  /** What the spec asks for and we do not do. */
  readonly ignored: readonly string[];
}

export interface ConditionPlan {
  readonly kind: 'condition';
  readonly condition: ConditionAction;
  readonly deadlineMs?: number;
  readonly ignored: readonly string[];
}

export interface RejectedPlan {
  readonly kind: 'refused';
  readonly reason: 'InvalidSpec' | 'PluginNotFound';
  readonly message: string;
}

export function planOf(action: Action): TaskPlan | ConditionPlan | RejectedPlan {
  const { spec } = action;
  const isCondition = spec.actionType === 'condition';
  const required = [...IDENTITY_FIELDS, ...(isCondition ? (['conditionSpec'] as const) : TASK_FIELDS)];
  const missing = required.filter((field) => !spec[field]);
  if (missing.length > 0) return invalid(`required spec fields are empty: ${missing.join(', ')}`);
  try {
    return isCondition ? conditionPlan(action) : taskPlan(spec);
  } catch (error) {
    return invalid(`${isCondition ? 'conditionSpec' : 'taskTemplate'} cannot be decoded: ${messageOf(error)}`);
  }
}

function invalid(message: string): RejectedPlan {
  return { kind: 'refused', reason: 'InvalidSpec', message };
}

function decode<Schema extends DescMessage>(schema: Schema, base64 = ''): MessageShape<Schema> {
  return fromBinary(schema, Buffer.from(base64, 'base64'));
}

function conditionPlan({ spec, metadata }: Action): ConditionPlan {
  const condition = decode(ConditionActionSchema, spec.conditionSpec);
  const timeoutMs = condition.timeout ? durationMs(condition.timeout) : 0;
  const deadlineMs = timeoutMs > 0 ? Date.parse(metadata.creationTimestamp) + timeoutMs : undefined;
  return { kind: 'condition', condition, deadlineMs, ignored: condition.webhook?.url ? ['webhook'] : [] };
}

function taskPlan(spec: TaskActionSpec): TaskPlan | RejectedPlan {
  if (!TASK_TYPES.includes(spec.taskType ?? '')) {
    const message = `no plugin for the task type "${spec.taskType}": Headway runs ${TASK_TYPES.join(', ')}`;
    return { kind: 'refused', reason: 'PluginNotFound', message };
  }
  const template = decode(TaskTemplateSchema, spec.taskTemplate);
  const { target, metadata } = template;
  if (target.case !== 'container')
    return invalid(`the task's target must be a container, not ${target.case ?? 'empty'}`);
  const container = target.value;
  const fault = outputBaseFault(spec) ?? containerFault(container);
  if (fault) return invalid(fault);
  const maxAttempts = (metadata?.retries?.retries ?? 0) + 1;
  return { kind: 'task', template, container, maxAttempts, ignored: ignoredIn(spec, template) };
}

function outputBaseFault({ runOutputBase = '' }: TaskActionSpec): string | undefined {
  return /^(\w[\w+.-]*:\/)?\//.test(runOutputBase) ? undefined : 'runOutputBase must be a URL or an absolute path';
}

function containerFault({ image, command, args, dataConfig }: Container): string | undefined {
  if (!image) return "the task's container has no image";
  if (dataConfig?.enabled) return 'dataConfig is not supported: Headway has no sidecar to load data';
  const placeholder = UNSUPPORTED_PLACEHOLDER.exec([...command, ...args].join('\n'))?.[0];
  return placeholder && `the placeholder ${placeholder} is not supported`;
}

function ignoredIn(spec: TaskActionSpec, { metadata, securityContext, extendedResources }: TaskTemplate): string[] {
  const requested = {
    cache: spec.cacheKey || metadata?.discoverable,
    timeout: metadata?.timeouts ?? (metadata?.timeout && durationMs(metadata.timeout) > 0),
    interruptible: spec.interruptible ?? metadata?.interruptibleValue.value,
    secrets: securityContext?.secrets.length,
    podTemplateName: metadata?.podTemplateName,
    extendedResources,
  };
  return Object.entries(requested).flatMap(([name, value]) => (value ? name : []));
}
