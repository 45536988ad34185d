// kubectl's verbs, for one object each. Each gives the object as it then is, or nothing if there is none.

import { type KubeClient, pathOf } from '@/controller/adapters/kubernetes/client';
import type { KubeRequest } from '@/controller/adapters/kubernetes/transport';
import { sleep, systemClock } from '@/controller/base/clock';
import { parseDurationMs } from '@/lib/language/duration';
import { hasCode } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import type { KubeObject } from '@/lib/model/objects';
import type { ResourceAction, Order as ResourceOrder } from '../../../resource/api';
import { isOn } from '../../../resource/flags';

const DELETION_POLL_MS = 250;
const PATCH_TYPES: ReadonlyMap<string, string> = new Map([
  ['strategic', 'application/strategic-merge-patch+json'],
  ['merge', 'application/merge-patch+json'],
  ['json', 'application/json-patch+json'],
]);
const PROPAGATION: Readonly<Record<string, string>> = { orphan: 'Orphan', false: 'Orphan', foreground: 'Foreground' };
const VALIDATION: Readonly<Record<string, string>> = { false: 'Ignore', ignore: 'Ignore', warn: 'Warn' };

interface Order extends ResourceOrder {
  readonly client: KubeClient;
}

type KubectlVerb = (order: Order) => Promise<KubeObject | undefined>;

export const VERBS: Readonly<Record<ResourceAction, KubectlVerb>> = {
  get,
  create,
  apply,
  replace,
  patch,
  delete: remove,
};

function pathTo({ kind, object: { metadata }, flags }: Order): string {
  if (!metadata.name) throw new Error(`the ${kind.kind} needs a name`);
  return pathOf(kind, metadata, flags.subresource);
}

function write({ client, flags }: Order, request: KubeRequest): Promise<KubeObject> {
  const query = {
    fieldManager: flags['field-manager'] ?? 'kubectl',
    fieldValidation: VALIDATION[flags.validate ?? ''] ?? 'Strict',
    dryRun: isOn(flags['dry-run']) ? 'All' : undefined,
    ...request.query,
  };
  return client.request({ ...request, query, body: stringifyJson(request.body) });
}

async function get(order: Order): Promise<KubeObject | undefined> {
  try {
    return await order.client.request<KubeObject>({ path: pathTo(order) });
  } catch (error) {
    if (hasCode(error, 'NotFound') && isOn(order.flags['ignore-not-found'])) return undefined;
    throw error;
  }
}

function create(order: Order): Promise<KubeObject> {
  const { kind, object } = order;
  return write(order, { method: 'POST', path: pathOf(kind, { namespace: object.metadata.namespace }), body: object });
}

/** Always on the server. Like kubectl's own kind of apply it overrules other managers, unless asked not to. */
function apply(order: Order): Promise<KubeObject> {
  const { flags } = order;
  const force = isOn(flags['server-side']) ? isOn(flags['force-conflicts']) : flags.overwrite !== 'false';
  const headers = { 'Content-Type': 'application/apply-patch+yaml' };
  return write(order, { method: 'PATCH', path: pathTo(order), headers, query: { force }, body: order.object });
}

async function replace(order: Order): Promise<KubeObject> {
  if (isOn(order.flags.force)) {
    await remove({ ...order, flags: { ...order.flags, wait: 'true' } });
    return create(order);
  }
  // Custom resources cannot be replaced without a version.
  const { metadata } = order.object;
  const resourceVersion = metadata.resourceVersion ?? (await get(order))?.metadata.resourceVersion;
  const body = { ...order.object, metadata: { ...metadata, resourceVersion } };
  return write(order, { method: 'PUT', path: pathTo(order), body });
}

function patch(order: Order): Promise<KubeObject> {
  const type = PATCH_TYPES.get(order.mergeStrategy);
  if (!type) throw new Error(`mergeStrategy is "${order.mergeStrategy}"; it must be strategic, merge or json`);
  const body = order.patch ?? order.object;
  const query = { fieldValidation: undefined };
  return write(order, { method: 'PATCH', path: pathTo(order), headers: { 'Content-Type': type }, query, body });
}

async function remove(order: Order): Promise<undefined> {
  const { client, flags } = order;
  const path = pathTo(order);
  const grace = Number(flags['grace-period'] ?? (isOn(flags.now) ? 1 : isOn(flags.force) ? 0 : -1));
  const body = {
    propagationPolicy: PROPAGATION[flags.cascade ?? ''] ?? 'Background',
    gracePeriodSeconds: grace >= 0 ? grace : undefined,
    dryRun: isOn(flags['dry-run']) ? ['All'] : undefined,
  };
  const dying = await client.request<KubeObject>({ method: 'DELETE', path, body }).catch(unlessUnseen('NotFound'));
  const uid = dying?.metadata.uid;
  if (!uid || flags.wait === 'false' || body.dryRun) return undefined;
  const untilMs = systemClock.now() + (parseDurationMs(flags.timeout ?? 0) || Number.POSITIVE_INFINITY);
  const look = (): Promise<KubeObject | undefined> =>
    client.request<KubeObject>({ path }).catch(unlessUnseen('NotFound', 'Forbidden'));
  while ((await look())?.metadata.uid === uid) {
    if (systemClock.now() > untilMs)
      throw new Error(`timed out waiting for ${order.object.metadata.name} to be deleted`);
    await sleep(systemClock, DELETION_POLL_MS);
  }
  return undefined;
}

function unlessUnseen(...codes: readonly ('NotFound' | 'Forbidden')[]): (error: unknown) => undefined {
  return (error) => {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  };
}
