// Carries out a resource template, with the rights of the pod that it runs in.

import { readFile, writeFile } from 'node:fs/promises';
import yaml from 'js-yaml';
import { type KubeClient, pathOf } from '@/controller/adapters/kubernetes/client';
import { sleep, systemClock } from '@/controller/base/clock';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import { AS_KUBECTL } from '@/lib/language/yaml/scalars';
import { hasCode } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import type { KubeObject } from '@/lib/model/objects';
import { type Parameter, parameterText } from '@/lib/model/template';
import type { ResourceJob } from '../job';
import { type Judge, judgeOf } from './conditions';
import { parseFlags } from './flags';
import { renderJsonPath } from './json-path';
import { type Target, targetsInFlags, targetsInManifest } from './targets';
import { VERBS } from './verbs';

const RETRY: Backoff = { firstMs: 400, maxMs: 30_000 };
const POLL: Backoff = { firstMs: 200, maxMs: 2000 };
const TRIES = 6;

export async function runResource(client: KubeClient, job: ResourceJob, say: (line: string) => void): Promise<void> {
  const judge = judgeOf(job.resource);
  const settled: KubeObject[] = [];
  for (const target of await act(client, job, say)) settled.push(await settle(client, target, judge, job, say));
  const subject = settled.length > 1 ? { apiVersion: 'v1', kind: 'List', items: settled } : settled[0];
  for (const { parameter, file } of job.outputs) {
    const value = await answer(parameter, subject).catch((cause: unknown) => {
      throw new Error(`output parameter "${parameter.name}": ${messageOf(cause)}`, { cause });
    });
    await writeFile(file, `${value}\n`);
  }
}

async function act(client: KubeClient, job: ResourceJob, say: (line: string) => void): Promise<Target[]> {
  const { action, manifest = '', mergeStrategy, setOwnerReference } = job.resource;
  const verb = VERBS.get(action);
  if (!verb) throw new Error(`the action "${action}" is not one of ${[...VERBS.keys()].join(', ')}`);
  const flags = parseFlags(job.resource.flags);
  const documents = parseManifest(job.manifestFile ? await readFile(job.manifestFile, 'utf8') : manifest);
  const isByFlags = flags.targets.length > 0;
  if (isByFlags && !['get', 'patch', 'delete'].includes(action))
    throw new Error(`${action} takes a manifest, not names`);
  if (documents.length === 0 && (!isByFlags || action === 'patch'))
    throw new Error(`there is no manifest to ${action}`);

  const owner = setOwnerReference ? { ...job.owner, controller: true } : undefined;
  const targets = await persistently(() =>
    isByFlags ? targetsInFlags(client, action, flags) : targetsInManifest(client, documents, flags, owner),
  );
  const common = { client, flags: flags.values, mergeStrategy: mergeStrategy || 'strategic' };
  const results: Target[] = [];
  for (const target of targets) {
    const order = { ...common, ...target, patch: isByFlags ? documents[0] : undefined };
    // If the answer to one of these is lost, doing it again could do it twice.
    const isRepeatable = !(action === 'create' && !target.object.metadata.name) && mergeStrategy !== 'json';
    const object = await (isRepeatable ? persistently(() => verb(order)) : verb(order));
    say(`${action} ${target.kind.kind} ${(object ?? target.object).metadata.name}`);
    if (object) results.push({ kind: target.kind, object });
  }
  return results;
}

function parseManifest(text: string): unknown[] {
  return yaml.loadAll(text, null, AS_KUBECTL).filter((document) => document != null);
}

/** Polls, because Argo asks for no more than the right to `get` the object. */
async function settle(
  client: KubeClient,
  { kind, object: first }: Target,
  judge: Judge,
  { resource }: ResourceJob,
  say: (line: string) => void,
): Promise<KubeObject> {
  const label = `${kind.kind} ${first.metadata.name}`;
  let object = first;
  if (judge(object) === 'waiting') say(`waiting until ${label} has ${resource.successCondition}`);
  for (let polls = 0; judge(object) === 'waiting'; polls++) {
    await sleep(systemClock, backoffMs(POLL, polls));
    try {
      object = await client.request<KubeObject>({ path: pathOf(kind, first.metadata) });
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

async function answer({ valueFrom = {} }: Parameter, subject: unknown): Promise<string> {
  if (!isRecord(subject)) return parameterText(valueFrom.default ?? '');
  if (valueFrom.jsonPath) return renderJsonPath(valueFrom.jsonPath, subject);
  const { default: jq } = await import('jq-wasm');
  return (await jq.raw(stringifyJson(subject), valueFrom.jqFilter ?? '.', ['-r', '-c'])).trim();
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
