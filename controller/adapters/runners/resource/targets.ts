// Which objects a resource template is about: those in its manifest, or those that its flags name.

import { isRecord } from '@/lib/model/json';
import type { KubeObject, OwnerReference } from '@/lib/model/objects';
import type { ResourceApi, Target } from './api';
import { isOn, type KubectlFlags } from './flags';

export async function targetsInManifest(
  api: ResourceApi,
  documents: readonly unknown[],
  flags: KubectlFlags,
  owner: OwnerReference | undefined,
): Promise<Target[]> {
  const objects = documents.flatMap((each) => (isRecord(each) && each.kind === 'List' ? each.items : each));
  const targets: Target[] = [];
  for (const each of objects) {
    if (!isRecord(each) || typeof each.apiVersion !== 'string' || typeof each.kind !== 'string') {
      throw new Error('each object in the manifest needs an apiVersion and a kind');
    }
    const kind = await api.kindOfManifest(each.apiVersion, each.kind);
    const metadata: KubeObject['metadata'] = isRecord(each.metadata) ? each.metadata : {};
    const namespace = metadata.namespace ?? flags.values.namespace ?? api.namespace;
    const ownerReferences = owner ? [...(metadata.ownerReferences ?? []), owner] : metadata.ownerReferences;
    targets.push({
      kind,
      object: {
        ...each,
        metadata: { ...metadata, namespace: kind.namespaced ? namespace : undefined, ownerReferences },
      },
    });
  }
  return targets;
}

export async function targetsInFlags(api: ResourceApi, action: string, flags: KubectlFlags): Promise<Target[]> {
  const { namespace = api.namespace, selector, all, 'field-selector': fieldSelector } = flags.values;
  const targets: Target[] = [];
  for (const { type, name } of flags.targets) {
    const kind = await api.kindOfType(type);
    if (name !== undefined) {
      targets.push({ kind, object: { metadata: { namespace, name } } });
      continue;
    }
    if (action !== 'get' && !selector && !fieldSelector && !isOn(all)) {
      throw new Error(`to ${action} ${type}, give a name, a selector or --all`);
    }
    const scope = isOn(flags.values['all-namespaces']) ? undefined : namespace;
    const items = await api.list(kind, { namespace: scope, labelSelector: selector, fieldSelector });
    targets.push(...items.map((object) => ({ kind, object })));
  }
  return targets;
}
