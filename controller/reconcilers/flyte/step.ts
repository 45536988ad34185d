// A task as a step that any runner can carry out.
import { type Resources_ResourceEntry, Resources_ResourceName } from '@flyteorg/flyteidl2/flyteidl2/core/tasks_pb.ts';
import type { Attempt, Step } from '@/controller/ports/runner';
import type { Action } from '@/lib/flyte/task-action';
import { runsAnywhere } from '@/lib/model/labels';
import { fnv32a } from '@/lib/model/names';
import type { StringMap } from '@/lib/model/objects';
import { isLabelValue } from '@/lib/model/selectors';
import { OWNER } from './attempt';
import type { TaskPlan } from './plan';

const SHARD_ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';
const INPUTS_FILE = '/inputs.pb';
const CHECKPOINTS = '/_flytecheckpoints';
const RESOURCE_NAMES = new Map([
  [Resources_ResourceName.CPU, 'cpu'],
  [Resources_ResourceName.MEMORY, 'memory'],
  [Resources_ResourceName.GPU, 'nvidia.com/gpu'],
  [Resources_ResourceName.EPHEMERAL_STORAGE, 'ephemeral-storage'],
]);

export function stepOf(action: Action, plan: TaskPlan, attempt: Attempt, mustExist: boolean): Step {
  const { image, command, args, resources } = plan.container;
  const values = placeholderValues(action, attempt);
  const fill = (text: string): string =>
    text.replace(/\{\{\s*[.$](\w+)\s*\}\}/g, (whole, name: string) => values.get(name.toLowerCase()) ?? whole);
  const container = {
    image,
    command: command.length > 0 ? command.map(fill) : undefined,
    args: args.length > 0 ? args.map(fill) : undefined,
    env: Object.entries(environmentOf(action, plan, attempt)).map(([name, value]) => ({ name, value })),
    resources: { requests: quantities(resources?.requests), limits: quantities(resources?.limits) },
  };
  return {
    attempt,
    owner: OWNER,
    nodeName: action.metadata.name,
    template: { name: action.spec.actionName, container, metadata: { labels: podLabels(action) } },
    workflow: { serviceAccountName: plan.template.securityContext?.runAs?.k8sServiceAccount || undefined },
    workflowLabels: {},
    runsAnywhere: runsAnywhere(action.metadata),
    variables: {},
    captureResult: false,
    inExitHandler: false,
    avoidHosts: [],
    mustExist,
  };
}

/** By name, in lower case. */
function placeholderValues(action: Action, { podName }: Attempt): Map<string, string> {
  const { inputUri = '' } = action.spec;
  const number = action.status?.attempts ?? 1;
  const inputPrefix = inputUri.endsWith(INPUTS_FILE) ? inputUri.slice(0, -INPUTS_FILE.length) : inputUri;
  const outputPrefix = outputPrefixOf(action, number);
  return new Map([
    ['input', inputPrefix.replace(/\/$/, '') + INPUTS_FILE],
    ['inputprefix', inputPrefix],
    ['outputprefix', outputPrefix],
    ['rawoutputdataprefix', outputPrefix],
    ['checkpointoutputprefix', outputPrefix + CHECKPOINTS],
    ['prevcheckpointprefix', number > 1 ? outputPrefixOf(action, number - 1) + CHECKPOINTS : '""'],
    ['perretryuniquekey', podName.replace(/^[^a-z_]+/i, 'a').replace(/\W+/g, '_')],
    ['namespace', action.metadata.namespace],
  ]);
}

/** `<bucket>/<shard>/<base path>/<action>/<attempt>`: Flyte's other services look for outputs there. */
function outputPrefixOf({ metadata, spec }: Action, attemptNumber: number): string {
  const [, bucket = '', path = ''] = /^([^/]+\/\/[^/]*)?(.*)$/s.exec(spec.runOutputBase ?? '') ?? [];
  const base = SHARD_ALPHABET.length;
  const index = fnv32a(`${metadata.namespace}/${metadata.name}`) % base ** 2;
  const shard = SHARD_ALPHABET.charAt(Math.floor(index / base)) + SHARD_ALPHABET.charAt(index % base);
  return [bucket, shard, ...path.split('/').filter(Boolean), spec.actionName, attemptNumber].join('/');
}

function environmentOf({ spec, status }: Action, { template, container }: TaskPlan, { podName }: Attempt): StringMap {
  const { project = '', domain = '', name = '', version = '' } = template.id ?? {};
  const ofTask = Object.entries({ PROJECT: project, DOMAIN: domain, NAME: name, VERSION: version });
  return {
    ...Object.fromEntries(container.env.map(({ key, value }) => [key, value])),
    ...spec.envVars,
    ...Object.fromEntries(ofTask.map(([key, value]) => [`FLYTE_INTERNAL_${key}`, value])),
    ...Object.fromEntries(ofTask.map(([key, value]) => [`FLYTE_INTERNAL_TASK_${key}`, value])),
    FLYTE_INTERNAL_EXECUTION_ID: spec.runName,
    FLYTE_INTERNAL_EXECUTION_PROJECT: spec.project,
    FLYTE_INTERNAL_EXECUTION_DOMAIN: spec.domain,
    FLYTE_ATTEMPT_NUMBER: String((status?.attempts ?? 1) - 1),
    ACTION_NAME: spec.actionName,
    RUN_NAME: spec.runName,
    _U_RUN_BASE: spec.runOutputBase ?? '',
    _U_ORG_NAME: 'local',
    _F_PN: podName,
  };
}

function podLabels({ spec, status }: Action): StringMap {
  const { project, domain, runName: run, actionName: action } = spec;
  const labels = { project, domain, run, action, attempt: String(status?.attempts ?? 1) };
  return Object.fromEntries(Object.entries(labels).filter(([, value]) => isLabelValue(value)));
}

function quantities(entries: readonly Resources_ResourceEntry[] = []): StringMap | undefined {
  const known = entries.flatMap(({ name, value }) => {
    const key = RESOURCE_NAMES.get(name);
    return key && value ? [[key, value] as const] : [];
  });
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}
