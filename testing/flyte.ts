// Actions for tests, serialised by Flyte's own protobuf bindings.
import { create, type DescMessage, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { type ContainerSchema, TaskTemplateSchema } from '@flyteorg/flyteidl2/flyteidl2/core/tasks_pb.ts';
import { ConditionActionSchema } from '@flyteorg/flyteidl2/flyteidl2/workflow/run_definition_pb.ts';
import { TASK_ACTION, type TaskAction, type TaskActionSpec } from '@/lib/flyte/task-action';

export function encoded<Schema extends DescMessage>(schema: Schema, message: MessageInitShape<Schema>): string {
  return Buffer.from(toBinary(schema, create(schema, message))).toString('base64');
}

/** An action of the run `run`, named as Flyte names it. */
export function sampleAction(namespace: string, actionName: string, spec: Partial<TaskActionSpec> = {}): TaskAction {
  return {
    apiVersion: TASK_ACTION.apiVersion,
    kind: TASK_ACTION.kind,
    metadata: { namespace, name: `run-${actionName}` },
    spec: { runName: 'run', actionName, project: 'weather', domain: 'development', ...spec },
  };
}

export function taskSpec(container: MessageInitShape<typeof ContainerSchema>, retries = 0): Partial<TaskActionSpec> {
  const taskTemplate = encoded(TaskTemplateSchema, {
    id: { project: 'weather', domain: 'development', name: 'forecast', version: '1' },
    type: 'container',
    metadata: { retries: { retries } },
    target: { case: 'container', value: container },
  });
  return {
    taskType: 'container',
    taskTemplate,
    inputUri: 's3://bucket/in/inputs.pb',
    runOutputBase: 's3://bucket/out/',
  };
}

export function shellSpec(script: string, retries = 0, image = 'busybox'): Partial<TaskActionSpec> {
  return taskSpec({ image, command: ['sh', '-c'], args: [script] }, retries);
}

export function conditionSpec(condition: MessageInitShape<typeof ConditionActionSchema>): Partial<TaskActionSpec> {
  return { actionType: 'condition', conditionSpec: encoded(ConditionActionSchema, condition) };
}
