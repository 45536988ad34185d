import { differInSpec, normalized } from '@/controller/adapters/store/rules';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import { HeadwayError } from '@/lib/model/errors';
import { sameData } from '@/lib/model/json';
import { CONFIG_MAP, type Kind, SECRET } from '@/lib/model/kinds';
import type { KubeObject, ObjectMeta } from '@/lib/model/objects';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { retryingConflicts, rightTo, withStatusOf } from '../objects';
import { audit, createdBy, replacedBy } from '../provenance';
import { ARGO_KINDS } from './kinds';
import { changeOf, type ObjectChange } from './object-change';

const KINDS: readonly Kind[] = [...Object.values(ARGO_KINDS).map(({ kind }) => kind), CONFIG_MAP, SECRET, TASK_ACTION];

type PutOutcome = 'created' | 'configured' | 'unchanged';

export interface Put {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly outcome: PutOutcome;
  /** In a dry run that asks for it, for an object that would be replaced. */
  readonly change?: ObjectChange;
}

/** Creates the object, or replaces the one of its name. A dry run does all but write. */
export async function putObject(
  context: Context,
  object: KubeObject,
  { dryRun = false, withChange = false } = {},
): Promise<Put> {
  const { objects } = context.store;
  const kind = KINDS.find((each) => each.kind === object.kind);
  if (!kind) throw new HeadwayError('Invalid', `a ${object.kind} cannot be applied`);
  const key = { namespace: kind.namespaced ? (object.metadata.namespace ?? '') : '', name: object.metadata.name ?? '' };
  const metadata = createdBy(context, { ...object.metadata, namespace: key.namespace || undefined });
  const report = (outcome: PutOutcome, name = key.name): Put => ({ kind: kind.kind, ...key, name, outcome });

  return retryingConflicts(async () => {
    await authorise(context, rightTo('get', kind, key));
    const stored = key.name ? await objects.get(kind, key) : undefined;
    await authorise(context, rightTo(stored ? 'update' : 'create', kind, key));
    if (!stored) {
      if (dryRun) return report('created', key.name || metadata.generateName);
      const created = await objects.create(kind, withStatusOf(undefined, { ...object, metadata }));
      audit(context, 'Create', kind.kind, created.metadata);
      return report('created', created.metadata.name);
    }
    const { resourceVersion, finalizers, ownerReferences } = stored.metadata;
    const kept: ObjectMeta = {
      resourceVersion,
      finalizers: metadata.finalizers ?? finalizers,
      ownerReferences: metadata.ownerReferences ?? ownerReferences,
    };
    const replacement = (wanted: ObjectMeta): ObjectMeta =>
      replacedBy(context.caller, stored.metadata, { ...wanted, ...kept });
    const [before, after] = [replacement(stored.metadata), replacement(metadata)];
    const sameMeta = sameData([before.labels, before.annotations ?? {}], [after.labels, after.annotations ?? {}]);
    if (sameMeta && !differInSpec(stored, normalized(kind, object))) return report('unchanged');
    if (dryRun && withChange)
      return {
        ...report('configured'),
        change: await changeOf(stored, normalized(kind, { ...object, metadata: after })),
      };
    if (dryRun) return report('configured');
    await objects.update(kind, withStatusOf(stored, { ...object, metadata: after }));
    audit(context, 'Update', kind.kind, key);
    return report('configured');
  });
}
