import * as z from 'zod';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { type PodSpec, SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import { SECRET } from '@/lib/model/kinds';
import type { Secret } from '@/lib/model/objects';
import { registryOf } from './reference';

const text = z.string().optional();
const AUTHS = z.record(z.string(), z.object({ auth: text, username: text, password: text }));

/** The credentials with which the kubelet would pull from this registry, as `user:password` in base64. */
export async function credentialsFor(
  client: Pick<KubeClient, 'get'>,
  pod: PodSpec,
  namespace: string,
  registry: string,
): Promise<string | undefined> {
  const secrets = pod.imagePullSecrets?.length
    ? pod.imagePullSecrets
    : (await client.get(SERVICE_ACCOUNT, { namespace, name: pod.serviceAccountName ?? 'default' }))?.imagePullSecrets;
  for (const { name } of secrets ?? []) {
    const auths = authsOf(await client.get(SECRET, { namespace, name }));
    const found = Object.entries(auths).find(([address]) => registryOf(address) === registry)?.[1];
    if (found) return found.auth || basicCredentials(found.username, found.password);
  }
  return undefined;
}

export function basicCredentials(user = '', password = ''): string {
  return Buffer.from(`${user}:${password}`).toString('base64');
}

/** Like the kubelet, passes over a secret that is missing or is no Docker config. */
function authsOf(secret: Secret | undefined): z.infer<typeof AUTHS> {
  const encoded = secret?.data?.['.dockerconfigjson'] ?? secret?.data?.['.dockercfg'] ?? '';
  try {
    const config = JSON.parse(Buffer.from(encoded, 'base64').toString());
    return AUTHS.parse(config.auths ?? config);
  } catch {
    return {};
  }
}
