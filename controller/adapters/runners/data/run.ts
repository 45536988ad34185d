// Carries out a data template: in its pod on a cluster, and in the server in local mode.

import { posix } from 'node:path';
import type { ArtifactAccess, Bucket } from '@/controller/ports/artifact-store';
import { formatBytes } from '@/lib/format/quantities';
import { evaluate } from '@/lib/language/expr';
import { scopeOf } from '@/lib/language/scope';
import type { Artifact } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import type { Json } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import type { DataTemplate } from '@/lib/model/template';
import { keyIn, RECEIPTS_FOLDER } from '../../artifacts/bucket';
import { describeLocation } from '../../artifacts/locations';
import { openStore } from '../../artifacts/stores';
import { MAX_ANSWER_BYTES } from '../server/step';

async function filesUnder(bucket: Bucket, folder: string): Promise<string[]> {
  return (await bucket.list(folder))
    .filter((name) => /[^/]$/.test(name) && !name.split('/').includes(RECEIPTS_FOLDER))
    .map((name) => (folder ? `${folder}/${name}` : name))
    .sort();
}

async function listKeys(source: Artifact, access: ArtifactAccess): Promise<string[]> {
  const store = storeOf(source);
  const bucket = store && (await openStore(store, access));
  if (!bucket || !('list' in bucket)) throw new Error('artifactPaths must name a bucket');
  const { address = '' } = store;
  const key = /^[./]*$/.test(address) && !address.includes('..') ? '' : keyIn(store);
  const files = await filesUnder(bucket, key);
  if (files.length > 0 || !key) return files;
  // Argo takes the key for a folder in S3, and for any prefix in the other stores.
  if (store.name !== 's3') {
    const parent = posix.dirname(key).replace(/^\.$/, '');
    return address.endsWith('/') ? [] : (await filesUnder(bucket, parent)).filter((each) => each.startsWith(key));
  }
  if (await bucket.versionOf(key)) return [key];
  if (source.optional || (await bucket.versionOf(`${key}/`))) return [];
  throw new Error(`there is nothing at ${describeLocation(source)}`);
}

/** Gives the step's result. The source must have its whole location. */
export async function runData({ source, transformation = [] }: DataTemplate, access: ArtifactAccess): Promise<string> {
  let data: Json = await listKeys(source.artifactPaths as Artifact, access);
  for (const { expression } of transformation) if (expression) data = evaluate(expression, scopeOf({ data }));
  const result = stringifyJson(data);
  if (Buffer.byteLength(result) <= MAX_ANSWER_BYTES) return result;
  throw new Error(`the result is over ${formatBytes(MAX_ANSWER_BYTES)}; list a smaller folder, or filter the keys`);
}
