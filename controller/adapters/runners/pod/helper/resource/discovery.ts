// Finds out from the API server how a kind of object is addressed.

import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { hasCode } from '@/lib/model/errors';
import type { Kind } from '@/lib/model/kinds';

interface ApiResource {
  name: string;
  singularName?: string;
  shortNames?: readonly string[];
  kind: string;
  namespaced: boolean;
}

interface ApiGroups {
  groups: readonly { preferredVersion: { groupVersion: string }; versions: readonly { groupVersion: string }[] }[];
}

export async function kindOfManifest(client: KubeClient, apiVersion: string, kind: string): Promise<Kind> {
  const resource = (await resourcesOf(client, apiVersion)).find((each) => each.kind === kind);
  if (!resource) throw new Error(`the cluster has no kind ${kind} in ${apiVersion}`);
  return asKind(apiVersion, resource);
}

/** As kubectl takes a type: `pods`, `pod`, `po` or `Pod`, alone or before `.group` or `.version.group`. */
export async function kindOfType(client: KubeClient, type: string): Promise<Kind> {
  const [word = '', ...rest] = type.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const { groups } = await client.request<ApiGroups>({ path: '/apis' });
  const apiVersions = groups.flatMap(({ preferredVersion, versions }) => [preferredVersion, ...versions]);
  for (const apiVersion of new Set(['v1', ...apiVersions.map(({ groupVersion }) => groupVersion)])) {
    const [version, group = ''] = apiVersion.split('/').reverse();
    if (qualifier && !`${group}.`.startsWith(`${qualifier}.`) && qualifier !== `${version}.${group}`) continue;
    // An extension server that is down must not hide the other groups.
    const resource = (await resourcesOf(client, apiVersion).catch(() => [])).find(
      ({ name, singularName, kind, shortNames = [] }) =>
        [name, singularName, kind.toLowerCase(), ...shortNames].includes(word),
    );
    if (resource) return asKind(apiVersion, resource);
  }
  throw new Error(`the cluster has no resource type "${type}"`);
}

async function resourcesOf(client: KubeClient, apiVersion: string): Promise<ApiResource[]> {
  const path = `${apiVersion.includes('/') ? '/apis' : '/api'}/${encodeURI(apiVersion)}`;
  try {
    const { resources } = await client.request<{ resources: ApiResource[] }>({ path });
    return resources.filter(({ name }) => !name.includes('/'));
  } catch (error) {
    if (hasCode(error, 'NotFound')) return [];
    throw error;
  }
}

function asKind(apiVersion: string, { name, kind, namespaced }: ApiResource): Kind {
  return { apiVersion, kind, plural: name, namespaced };
}
