// kubectl's verbs on the local store, for one step.

import { applyPatch, type Operation } from 'rfc6902';
import { sha256 } from '@/controller/base/digest';
import { generatedName } from '@/controller/base/generated-name';
import { type Attempt, attemptKey } from '@/controller/ports/runner';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import { notFound } from '../../../store/rules';
import type { Order, ResourceAction, ResourceApi } from '../../resource/api';
import { isOn } from '../../resource/flags';
import { kindOfManifest, kindOfType } from './kinds';
import { keyOf, type StoredObjects } from './objects';

/** By it, a step that a restart interrupted finds what it has already created. */
const CREATED_BY = 'headway.dev/created-by';
const SUFFIX_LENGTH = 5;

/** RFC 7386. None of the local kinds has a list that a strategic patch would merge by key. */
function merged(base: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const fields = new Map(Object.entries(isRecord(base) ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) fields.delete(key);
    else if (value !== undefined) fields.set(key, merged(fields.get(key), value));
  }
  return Object.fromEntries(fields);
}

function patched(stored: KubeObject, { mergeStrategy, object, patch = object }: Order): KubeObject {
  if (mergeStrategy !== 'json') return merged(stored, patch) as KubeObject;
  if (!Array.isArray(patch)) throw new HeadwayError('Invalid', 'a JSON patch must be a list of operations');
  const copy: KubeObject = parseJson(stringifyJson(stored));
  const fault = applyPatch(copy, patch as Operation[]).find(Boolean);
  if (fault) throw new HeadwayError('Invalid', `the patch cannot be applied: ${fault.message}`);
  return copy;
}

/** A step has the rights of a Role: all of its run's namespace, and nothing to change outside it. */
export class StoreApi implements ResourceApi {
  readonly namespace: string;
  readonly kindOfManifest = kindOfManifest;
  readonly kindOfType = kindOfType;
  private created = 0;

  constructor(
    private readonly objects: StoredObjects,
    private readonly attempt: Attempt,
  ) {
    this.namespace = attempt.run.namespace;
  }

  async list(
    kind: Kind,
    { namespace, labelSelector, fieldSelector }: Parameters<ResourceApi['list']>[1],
  ): Promise<KubeObject[]> {
    this.checkRight('get', kind, namespace);
    if (fieldSelector) throw new HeadwayError('Unsupported', '--field-selector needs a cluster');
    return this.objects.list(kind, this.namespace, labelSelector);
  }

  async perform(action: ResourceAction, order: Order): Promise<KubeObject | undefined> {
    const { kind, object, flags } = order;
    this.checkRight(action, kind, object.metadata.namespace);
    if (flags.subresource) throw new HeadwayError('Unsupported', '--subresource needs a cluster');
    if (action !== 'get' && isOn(flags['dry-run'])) return action === 'delete' ? undefined : object;
    if (action === 'create') return this.create(order);
    if (!object.metadata.name) throw new HeadwayError('Invalid', `the ${kind.kind} needs a name`);
    const stored = await this.objects.get(kind, keyOf(object));
    if (action === 'delete' || (action === 'replace' && isOn(flags.force))) {
      if (stored) await this.objects.delete(kind, keyOf(object));
      return action === 'delete' ? undefined : this.create(order);
    }
    if (!stored) {
      if (action === 'apply') return this.create(order);
      if (isOn(flags['ignore-not-found'])) return undefined;
      throw notFound(kind, keyOf(object));
    }
    if (action === 'get') return stored;
    if (action === 'patch') return this.objects.update(kind, stored, patched(stored, order));
    const metadata = action === 'apply' ? merged(stored.metadata, object.metadata) : object.metadata;
    return this.objects.update(kind, stored, { ...object, metadata } as KubeObject);
  }

  private async create({ kind, object }: Order): Promise<KubeObject> {
    const { name, generateName, annotations } = object.metadata;
    if (!name && !generateName) throw new HeadwayError('Invalid', `the ${kind.kind} needs a name or a generateName`);
    const mark = `${attemptKey(this.attempt)}/${this.created++}`;
    for (let tries = 0; ; tries += 1) {
      const suffix = sha256(`${mark}/${tries}`, SUFFIX_LENGTH);
      const metadata = {
        ...object.metadata,
        name: name ?? generatedName(generateName ?? '', suffix),
        annotations: { ...annotations, [CREATED_BY]: mark },
      };
      try {
        return await this.objects.create(kind, { ...object, metadata });
      } catch (error) {
        const existing = hasCode(error, 'AlreadyExists')
          ? await this.objects.get(kind, keyOf({ metadata }))
          : undefined;
        if (existing?.metadata.annotations?.[CREATED_BY] === mark) return existing;
        if (!existing || name) throw error;
      }
    }
  }

  private checkRight(action: ResourceAction, { kind, namespaced }: Kind, namespace: string | undefined): void {
    if (namespaced ? namespace === this.namespace : action === 'get') return;
    const where = namespaced && namespace ? `in the namespace "${namespace}"` : 'for the whole server';
    throw new HeadwayError(
      'Forbidden',
      `cannot ${action} a ${kind} ${where}: in local mode a step may act only in its own namespace, "${this.namespace}"`,
    );
  }
}
