// Every store that Argo knows, whether or not Headway has a driver for it, so that only drivers name a store.
import type { ArtifactLocation } from './artifact';
import { isRecord } from './json';

interface StoreFields {
  /** The field that says where in the store an artifact is. */
  readonly address: string;
  /** For a store that can be a repository: the fields that identify the bucket, and the template for its keys. */
  readonly bucket?: readonly string[];
  readonly keyFormat?: string;
  /** Fields that Argo's CRDs require, also of an artifact that has only a key. */
  readonly required?: Readonly<Record<string, ''>>;
}

const STORES = {
  s3: { address: 'key', bucket: ['endpoint', 'bucket'], keyFormat: 'keyFormat' },
  gcs: { address: 'key', bucket: ['bucket'], keyFormat: 'keyFormat' },
  oss: { address: 'key', bucket: ['endpoint', 'bucket'], keyFormat: 'keyFormat' },
  azure: {
    address: 'blob',
    bucket: ['endpoint', 'container'],
    keyFormat: 'blobNameFormat',
    required: { endpoint: '', container: '' },
  },
  hdfs: { address: 'path', bucket: ['addresses'], keyFormat: 'pathFormat' },
  plugin: { address: 'key', bucket: ['name'], keyFormat: 'keyFormat' },
  artifactory: { address: 'url', bucket: ['repoURL'], keyFormat: 'keyFormat' },
  http: { address: 'url' },
  git: { address: 'repo' },
  raw: { address: 'data' },
} satisfies Record<string, StoreFields>;

export type StoreName = keyof typeof STORES;
const STORE_NAMES = Object.keys(STORES) as StoreName[];

/** The part of an artifact, or of a repository, that is about its store. */
export interface StoreRef {
  readonly name: StoreName;
  readonly fields: StoreFields;
  readonly settings: Readonly<Record<string, unknown>>;
  /** Its key, URL or the like. */
  readonly address?: string;
}

export function storeOf(location: object | undefined): StoreRef | undefined {
  if (!isRecord(location)) return undefined;
  for (const name of STORE_NAMES) {
    const settings = location[name];
    if (!isRecord(settings)) continue;
    const fields: StoreFields = STORES[name];
    const address = settings[fields.address];
    return { name, fields, settings, address: typeof address === 'string' ? address : undefined };
  }
  return undefined;
}

export function hasLocation(location: object): boolean {
  const store = storeOf(location);
  return store?.name === 'raw' || Boolean(store?.address);
}

/** Whether it is in a bucket that it does not name, and so in the workflow's repository. */
export function isKeyOnly(store: StoreRef): boolean {
  return !wholeUrlOf(store) && (store.fields.bucket?.some((field) => !store.settings[field]) ?? false);
}

/** In Artifactory an address may name the host too. */
export function wholeUrlOf({ name, address = '' }: StoreRef): URL | undefined {
  return name === 'artifactory' && /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

/** The artifact, moved to `address` in the given store. */
export function locatedAt<T extends ArtifactLocation>(artifact: T, store: StoreRef, address: string | undefined): T {
  const moved = { ...artifact };
  for (const name of STORE_NAMES) Reflect.deleteProperty(moved, name);
  return { ...moved, [store.name]: { ...store.fields.required, ...store.settings, [store.fields.address]: address } };
}

/** Where keys go when there is no repository: local mode keeps them in the data folder. */
export const NO_REPOSITORY: StoreRef = { name: 's3', fields: STORES.s3, settings: {} };
