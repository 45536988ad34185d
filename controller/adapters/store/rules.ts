// What Kubernetes' API server does to an object's metadata, for the stores that have no API server behind them.

import { generatedName } from '@/controller/base/generated-name';
import type { DeleteOptions } from '@/controller/ports/store';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, sameData } from '@/lib/model/json';
import { type Kind, SECRET } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, ObjectMeta, Secret, Stored, StoredMeta, StringMap } from '@/lib/model/objects';
import { isDnsSubdomain, isLabelKey, isLabelValue } from '@/lib/model/selectors';
import { toTimestamp } from '@/lib/model/time';

const MAX_NAMESPACE_LENGTH = 63;
const NAME_RULE = 'use lower-case letters, digits, "-" and ".", and begin and end with a letter or digit';

export type KindName = Pick<Kind, 'kind' | 'namespaced'>;

export const WORKFLOW_KIND: KindName = { kind: 'Workflow', namespaced: true };

/** Generates the server-assigned metadata fields. */
export interface MetadataSource {
  now(): number;
  uid(): string;
  /** Five characters to follow a `generateName`. */
  nameSuffix(): string;
  /** Greater than every one before. */
  resourceVersion(): string;
}

export function notFound(kind: KindName, { name }: ObjectKey): HeadwayError {
  return new HeadwayError('NotFound', `${kind.kind} "${name}" not found`);
}

export function scopedKey(kind: KindName, { namespace = '', name = '' }: Partial<ObjectKey>): ObjectKey {
  return { namespace: kind.namespaced ? namespace : '', name };
}

export function createdMeta(
  kind: KindName,
  metadata: ObjectMeta,
  source: MetadataSource,
  isTaken: (key: ObjectKey) => boolean,
): StoredMeta {
  const { deletionTimestamp: _, ...given } = metadata;
  const key = scopedKey(kind, metadata);
  if (!key.name && metadata.generateName) {
    do key.name = generatedName(String(metadata.generateName), source.nameSuffix());
    while (isTaken(key));
  }
  throwIfInvalid(kind, key, keyFault(kind, key) ?? metaFault(metadata));
  if (isTaken(key)) throw new HeadwayError('AlreadyExists', `${kind.kind} "${key.name}" already exists`);
  return {
    ...given,
    ...key,
    uid: source.uid(),
    resourceVersion: source.resourceVersion(),
    generation: 1,
    creationTimestamp: toTimestamp(source.now()),
  };
}

/** Conflict unless what the writer knows of the object's identity and version is what is stored. */
export function checkVersion(kind: KindName, stored: StoredMeta, known: ObjectMeta): void {
  const { uid = stored.uid, resourceVersion } = known;
  if (uid === stored.uid && (!resourceVersion || resourceVersion === stored.resourceVersion)) return;
  throw new HeadwayError('Conflict', `${kind.kind} "${stored.name}" has changed since it was read`);
}

/** The writer's metadata, with the fields that only the store may set. */
export function updatedMeta(
  kind: KindName,
  stored: StoredMeta,
  wanted: ObjectMeta,
  change: { readonly source: MetadataSource; readonly specChanged: boolean },
): StoredMeta {
  const { name, namespace, uid, creationTimestamp, deletionTimestamp, generation = 1 } = stored;
  const { deletionTimestamp: _, ...given } = wanted;
  if (wanted !== stored) throwIfInvalid(kind, stored, metaFault(wanted));
  if (deletionTimestamp && wanted.finalizers?.some((each) => !stored.finalizers?.includes(each))) {
    throwIfInvalid(kind, stored, 'it is being deleted, so it takes no new finalizer');
  }
  return {
    ...given,
    ...(deletionTimestamp && { deletionTimestamp }),
    name,
    namespace,
    uid,
    creationTimestamp,
    generation: generation + Number(change.specChanged),
    resourceVersion: change.source.resourceVersion(),
  };
}

/** The object after an update that was made from the version in `known`. It is `stored` itself if nothing changes. */
export function applyUpdate<T extends KubeObject>(
  kind: KindName,
  stored: Stored<T>,
  known: ObjectMeta,
  next: (stored: Stored<T>) => T,
  source: MetadataSource,
): Stored<T> {
  checkVersion(kind, stored.metadata, known);
  const wanted = next(stored);
  const specChanged = differInSpec(stored, wanted);
  const metadata = updatedMeta(kind, stored.metadata, wanted.metadata, { source, specChanged });
  const { resourceVersion } = stored.metadata;
  return sameData(stored, { ...wanted, metadata: { ...metadata, resourceVersion } }) ? stored : { ...wanted, metadata };
}

export function statusOf(object: KubeObject): unknown {
  return 'status' in object ? object.status : undefined;
}

/** The metadata once deletion has been asked for; `undefined` if the request changes nothing. */
export function deletingMeta(
  stored: StoredMeta,
  source: MetadataSource,
  options: DeleteOptions = {},
): StoredMeta | undefined {
  if (options.uid !== undefined && options.uid !== stored.uid) return undefined;
  if (stored.deletionTimestamp && !options.force) return undefined;
  return {
    ...stored,
    ...(options.force && { finalizers: [] }),
    deletionTimestamp: stored.deletionTimestamp ?? toTimestamp(source.now()),
    resourceVersion: source.resourceVersion(),
  };
}

/** Deletion was asked for, and no finalizer holds it back. */
export function isFinalized({ deletionTimestamp, finalizers = [] }: ObjectMeta): boolean {
  return deletionTimestamp !== undefined && finalizers.length === 0;
}

/** The object as it is stored, apart from its metadata. */
export function normalized<T extends KubeObject>(kind: Kind<T>, object: T): T {
  const typed = { ...object, apiVersion: kind.apiVersion, kind: kind.kind };
  return kind.kind === SECRET.kind ? withoutStringData(typed) : typed;
}

/** Whether two objects differ in more than metadata and status. */
export function differInSpec(a: KubeObject, b: KubeObject): boolean {
  const blank = { metadata: undefined, status: undefined };
  return !sameData({ ...a, ...blank }, { ...b, ...blank });
}

function withoutStringData<T extends Secret>(secret: T): T {
  const { data, stringData, metadata } = secret;
  if (!stringData) return secret;
  throwIfInvalid(SECRET, scopedKey(SECRET, metadata), textMapFault('stringData', stringData));
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(text).toString('base64')]);
  return { ...secret, data: { ...data, ...Object.fromEntries(encoded) }, stringData: undefined };
}

function throwIfInvalid(kind: KindName, { name }: ObjectKey, fault: string | undefined): void {
  if (fault) throw new HeadwayError('Invalid', `${kind.kind} "${name}" is invalid: ${fault}`);
}

function keyFault(kind: KindName, { namespace, name }: ObjectKey): string | undefined {
  if (!name) return 'metadata.name or metadata.generateName is required';
  if (typeof name !== 'string' || !isDnsSubdomain(name)) return `metadata.name: ${NAME_RULE} (253 at most)`;
  if (!kind.namespaced) return undefined;
  if (!namespace) return 'metadata.namespace is required';
  const fits = typeof namespace === 'string' && namespace.length <= MAX_NAMESPACE_LENGTH && !namespace.includes('.');
  return fits && isDnsSubdomain(namespace) ? undefined : `metadata.namespace: "${namespace}" is not a DNS label`;
}

function metaFault({ labels, annotations, finalizers, ownerReferences }: ObjectMeta): string | undefined {
  if (!isListOf(finalizers, (each) => typeof each === 'string')) return 'metadata.finalizers must be a list of text';
  if (!isListOf(ownerReferences, (each) => isRecord(each) && typeof each.uid === 'string')) {
    return 'metadata.ownerReferences must be a list, with a uid in each entry';
  }
  return (
    textMapFault('metadata.annotations', annotations ?? {}) ??
    textMapFault('metadata.labels', labels ?? {}) ??
    labelFault(labels ?? {})
  );
}

function isListOf(value: unknown, test: (each: unknown) => boolean): boolean {
  return value === undefined || (Array.isArray(value) && value.every(test));
}

function textMapFault(field: string, map: unknown): string | undefined {
  if (!isRecord(map)) return `${field} must be a map`;
  const key = Object.keys(map).find((each) => typeof map[each] !== 'string');
  return key === undefined ? undefined : `${field}: the value of "${key}" must be text; put it in quotes`;
}

function labelFault(labels: StringMap): string | undefined {
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabelKey(key)) return `metadata.labels: "${key}" is not a label's name`;
    if (!isLabelValue(value)) {
      return `metadata.labels: the value of "${key}" must be at most 63 letters, digits, "-", "_" and ".", and begin and end with a letter or digit`;
    }
  }
  return undefined;
}
