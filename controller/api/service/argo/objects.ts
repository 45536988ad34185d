import { HeadwayError } from '@/lib/model/errors';
import { CRON_WORKFLOW, type Kind } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import { type KubeObject, keyText, type ObjectKey } from '@/lib/model/objects';
import { admit } from '../admission/admit';
import { openEnvelope } from '../admission/envelope';
import { ARGO_KINDS, type ArgoKindName } from '../admission/kinds';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { authorisedObject, retryingConflicts, rightTo, withStatusOf } from '../objects';
import { actedOnBy, audit, createdBy, replacedBy } from '../provenance';
import { type ArgoList, fieldTests, keyTest, type Query, wholeNumber } from './list-options';

/** By namespace and name. A page's `continue` is the last of these, so an edit between pages repeats nothing. */
export async function listObjects(
  context: Context,
  kindName: ArgoKindName,
  namespace: string,
  query: Query,
): Promise<ArgoList<KubeObject>> {
  const kind: Kind = ARGO_KINDS[kindName].kind;
  await authorise(context, rightTo('list', kind, { namespace }));
  const tests = fieldTests(query).map(keyTest);
  const limit = wholeNumber(query, 'listOptions.limit') || Number.POSITIVE_INFINITY;
  const after = query['listOptions.continue'] ?? '';
  const filter = { namespace: namespace || undefined, labelSelector: query['listOptions.labelSelector'] };
  const found = (await context.store.objects.list(kind, filter))
    .filter(({ metadata }) => tests.every((test) => test(metadata)) && metadata.name.includes(query.namePattern ?? ''))
    .filter(({ metadata }) => keyText(metadata) > after)
    .sort((a, b) => (keyText(a.metadata) < keyText(b.metadata) ? -1 : 1));
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { metadata: { continue: last && keyText(last.metadata) }, items: found.slice(0, limit) };
}

export function getObject(context: Context, kindName: ArgoKindName, key: ObjectKey): Promise<KubeObject> {
  return authorisedObject<KubeObject>(context, ARGO_KINDS[kindName].kind, key);
}

export async function createObject(
  context: Context,
  kindName: ArgoKindName,
  namespace: string,
  body: unknown,
): Promise<KubeObject> {
  const { kind, field }: { kind: Kind; field: string } = ARGO_KINDS[kindName];
  await authorise(context, rightTo('create', kind, { namespace }));
  const { object, dryRun } = openEnvelope(body, field, kind, namespace);
  await admit(context, object);
  const wanted = withStatusOf(undefined, { ...object, metadata: createdBy(context, object.metadata) });
  if (dryRun) return wanted;
  const created = await context.store.objects.create(kind, wanted);
  audit(context, 'Create', kindName, created.metadata);
  return created;
}

export async function lintObject(
  context: Context,
  kindName: ArgoKindName,
  namespace: string,
  body: unknown,
): Promise<KubeObject> {
  const { kind, field } = ARGO_KINDS[kindName];
  await authorise(context, rightTo('get', kind, { namespace }));
  const { object } = openEnvelope(body, field, kind, namespace);
  await admit(context, object);
  return object;
}

/** Conflict if the object in the request carries a `resourceVersion` that is no longer the stored one. */
export async function updateObject(
  context: Context,
  kindName: ArgoKindName,
  path: { namespace: string; name?: string },
  body: unknown,
): Promise<KubeObject> {
  const { kind, field }: { kind: Kind; field: string } = ARGO_KINDS[kindName];
  const { object } = openEnvelope(body, field, kind, path.namespace);
  const name = String(object.metadata.name ?? path.name);
  if (path.name && name !== path.name)
    throw new HeadwayError('Invalid', `the ${kindName} is named "${name}", not "${path.name}"`);
  const key = { namespace: path.namespace, name };
  const stored = await authorisedObject(context, kind, key, 'update');
  const { resourceVersion = stored.metadata.resourceVersion } = object.metadata;
  const metadata = { ...object.metadata, name, resourceVersion };
  await admit(context, { ...object, metadata });
  const wanted = withStatusOf(stored, { ...object, metadata: replacedBy(context.caller, stored.metadata, metadata) });
  const updated = await context.store.objects.update(kind, wanted);
  audit(context, 'Update', kindName, key);
  return updated;
}

export async function deleteObject(
  context: Context,
  kindName: ArgoKindName,
  key: ObjectKey,
  query: Query,
): Promise<void> {
  const kind: Kind = ARGO_KINDS[kindName].kind;
  const { metadata } = await authorisedObject(context, kind, key, 'delete');
  if (query['deleteOptions.dryRun']) return;
  await context.store.objects.delete(kind, key, { uid: query['deleteOptions.preconditions.uid'] ?? metadata.uid });
  audit(context, 'Delete', kindName, key);
}

export async function suspendCronWorkflow(context: Context, key: ObjectKey, suspend: boolean): Promise<CronWorkflow> {
  const action = suspend ? 'Suspend' : 'Resume';
  const updated = await retryingConflicts(async () => {
    const cron = await authorisedObject(context, CRON_WORKFLOW, key, 'update');
    const metadata = actedOnBy(context.caller, action, cron.metadata);
    return context.store.objects.update(CRON_WORKFLOW, { ...cron, metadata, spec: { ...cron.spec, suspend } });
  });
  audit(context, action, CRON_WORKFLOW.kind, key);
  return updated;
}
