// Argo's requests carry their object in a field, beside options.
import * as z from 'zod';
import { withoutNulls } from '@/lib/language/manifests';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { ARGO_API_VERSION, type Kind } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import { parseRequest } from '../request';

const OPTIONS = z.looseObject({
  serverDryRun: z.boolean().optional(),
  createOptions: z.object({ dryRun: z.array(z.string()).optional() }).optional(),
});

export interface Envelope {
  /** Nothing but its kind and namespace has been checked. */
  readonly object: KubeObject;
  readonly dryRun: boolean;
}

export function openEnvelope(
  body: unknown,
  field: string,
  { kind, namespaced }: Pick<Kind, 'kind' | 'namespaced'>,
  namespace: string,
): Envelope {
  const { serverDryRun, createOptions, [field]: object } = parseRequest(OPTIONS, withoutNulls(body));
  if (!isRecord(object)) throw new HeadwayError('Invalid', `the request needs a ${kind} in its field "${field}"`);
  if (object.kind && object.kind !== kind) {
    throw new HeadwayError('Invalid', `"${field}" must hold a ${kind}, not ${JSON.stringify(object.kind)}`);
  }
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  if (namespaced && metadata.namespace && metadata.namespace !== namespace) {
    const named = JSON.stringify(metadata.namespace);
    throw new HeadwayError('Invalid', `the ${kind} names the namespace ${named}, but was sent to "${namespace}"`);
  }
  const typeMeta = { apiVersion: typeof object.apiVersion === 'string' ? object.apiVersion : ARGO_API_VERSION, kind };
  return {
    object: { ...object, ...typeMeta, metadata: { ...metadata, namespace: namespaced ? namespace : undefined } },
    dryRun: serverDryRun === true || Boolean(createOptions?.dryRun?.length),
  };
}
