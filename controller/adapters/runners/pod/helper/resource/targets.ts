// Which objects a resource template is about: those in its manifest, or those that its flags name.

import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { isRecord } from '@/lib/model/json';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject, OwnerReference } from '@/lib/model/objects';
import { kindOfManifest, kindOfType } from './discovery';
import { isOn, type KubectlFlags } from './flags';

export interface Target {
  readonly kind: Kind;
  /** What the manifest says of it; from flags, only its name. */
  readonly object: KubeObject;
}

export async function targetsInManifest(
  client: KubeClient,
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
    const kind = await kindOfManifest(client, each.apiVersion, each.kind);
    const metadata: KubeObject['metadata'] = isRecord(each.metadata) ? each.metadata : {};
    const namespace = metadata.namespace ?? flags.values.namespace ?? client.namespace;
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

export async function targetsInFlags(client: KubeClient, action: string, flags: KubectlFlags): Promise<Target[]> {
  const { namespace = client.namespace, selector, all, 'field-selector': fieldSelector } = flags.values;
  const targets: Target[] = [];
  for (const { type, name } of flags.targets) {
    const kind = await kindOfType(client, type);
    if (name !== undefined) {
      targets.push({ kind, object: { metadata: { namespace, name } } });
      continue;
    }
    if (action !== 'get' && !selector && !fieldSelector && !isOn(all)) {
      throw new Error(`to ${action} ${type}, give a name, a selector or --all`);
    }
    const scope = isOn(flags.values['all-namespaces']) ? undefined : namespace;
    const { items } = await client.list(kind, { namespace: scope, labelSelector: selector, fieldSelector });
    targets.push(...items.map((object) => ({ kind, object })));
  }
  return targets;
}
