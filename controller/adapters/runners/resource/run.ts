// Carries out a resource template: its action, then the wait for its conditions, then its outputs.
import yaml from 'js-yaml';
import { sleep, systemClock } from '@/controller/base/clock';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { AS_KUBECTL } from '@/lib/language/yaml/scalars';
import { hasCode } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { KubeObject, OwnerReference } from '@/lib/model/objects';
import { type Parameter, parameterText, type ResourceTemplate } from '@/lib/model/template';
import { ACTIONS, type ResourceApi, type Target } from './api';
import { type Judge, judgeOf } from './conditions';
import { parseFlags } from './flags';
import type { Query } from './query';
import { targetsInFlags, targetsInManifest } from './targets';

const RETRY: Backoff = { firstMs: 400, maxMs: 30_000 };
const POLL: Backoff = { firstMs: 200, maxMs: 2000 };
const TRIES = 6;

export interface ResourceTask {
  /** With its manifest as text. */
  readonly resource: ResourceTemplate;
  readonly owner: OwnerReference;
  /** The outputs that are queries. */
  readonly parameters: readonly Parameter[];
  readonly answerQuery: (query: Query, subject: object) => Promise<string>;
  /** By default a manifest may have any size. */
  readonly parseManifest?: (text: string) => unknown[];
  readonly signal?: AbortSignal;
  readonly say?: (line: string) => void;
  readonly onWait?: (detail: string) => void;
}

/** Gives the value of each of the task's parameters. */
export async function runResource(api: ResourceApi, task: ResourceTask): Promise<string[]> {
  const judge = judgeOf(task.resource);
  const settled: KubeObject[] = [];
  for (const target of await act(api, task)) settled.push(await settle(api, target, judge, task));
  const subject = settled.length > 1 ? { apiVersion: 'v1', kind: 'List', items: settled } : settled[0];
  const values: string[] = [];
  for (const parameter of task.parameters) {
    const value = await answer(parameter, subject, task).catch((cause: unknown) => {
      throw new Error(`output parameter "${parameter.name}": ${messageOf(cause)}`, { cause });
    });
    values.push(value);
  }
  return values;
}

async function act(api: ResourceApi, task: ResourceTask): Promise<Target[]> {
  const { manifest = '', mergeStrategy, setOwnerReference } = task.resource;
  const action = ACTIONS.find((each) => each === task.resource.action);
  if (!action) throw new Error(`the action "${task.resource.action}" is not one of ${ACTIONS.join(', ')}`);
  const flags = parseFlags(task.resource.flags);
  const documents = (task.parseManifest ?? parseManifest)(manifest);
  const isByFlags = flags.targets.length > 0;
  if (isByFlags && !['get', 'patch', 'delete'].includes(action))
    throw new Error(`${action} takes a manifest, not names`);
  if (documents.length === 0 && (!isByFlags || action === 'patch'))
    throw new Error(`there is no manifest to ${action}`);

  const owner = setOwnerReference ? { ...task.owner, controller: true } : undefined;
  const targets = await persistently(() =>
    isByFlags ? targetsInFlags(api, action, flags) : targetsInManifest(api, documents, flags, owner),
  );
  const common = { flags: flags.values, mergeStrategy: mergeStrategy || 'strategic' };
  const results: Target[] = [];
  for (const target of targets) {
    task.signal?.throwIfAborted();
    const order = { ...common, ...target, patch: isByFlags ? documents[0] : undefined };
    // If the answer to one of these is lost, doing it again could do it twice.
    const isRepeatable = !(action === 'create' && !target.object.metadata.name) && mergeStrategy !== 'json';
    const object = await (isRepeatable ? persistently(() => api.perform(action, order)) : api.perform(action, order));
    task.say?.(`${action} ${target.kind.kind} ${(object ?? target.object).metadata.name}`);
    if (object) results.push({ kind: target.kind, object });
  }
  return results;
}

function parseManifest(text: string): unknown[] {
  return yaml.loadAll(text, null, AS_KUBECTL).filter((document) => document != null);
}

/** Polls, because Argo asks for no more than the right to `get` the object. */
async function settle(
  api: ResourceApi,
  { kind, object: first }: Target,
  judge: Judge,
  { resource, signal, say, onWait = say }: ResourceTask,
): Promise<KubeObject> {
  const label = `${kind.kind} ${first.metadata.name}`;
  let object = first;
  if (judge(object) === 'waiting') onWait?.(`waiting until ${label} has ${resource.successCondition}`);
  for (let polls = 0; judge(object) === 'waiting'; polls++) {
    await sleep(systemClock, backoffMs(POLL, polls), signal);
    try {
      object = (await api.perform('get', { kind, object: first, flags: {}, mergeStrategy: '' })) ?? object;
    } catch (error) {
      if (hasCode(error, 'NotFound')) throw new Error(`${label} was deleted before it met a condition`);
      if (!hasCode(error, 'Unavailable', 'TooManyRequests')) throw error;
    }
  }
  if (judge(object) === 'failed')
    throw new Error(`${label} meets the failure condition '${resource.failureCondition}'`);
  const { managedFields: _, ...metadata } = { managedFields: undefined, ...object.metadata };
  return { ...object, metadata };
}

async function answer({ valueFrom = {} }: Parameter, subject: unknown, task: ResourceTask): Promise<string> {
  return isRecord(subject) ? task.answerQuery(valueFrom, subject) : parameterText(valueFrom.default ?? '');
}

async function persistently<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (tries === TRIES || !hasCode(error, 'Unavailable', 'TooManyRequests', 'Conflict')) throw error;
      await sleep(systemClock, backoffMs(RETRY, tries - 1));
    }
  }
}
