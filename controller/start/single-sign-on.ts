import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { Oidc } from '@/controller/api/auth/oidc';
import { rbacDecisions } from '@/controller/api/auth/reviews';
import { parseDurationMs } from '@/lib/language/duration';
import { HeadwayError } from '@/lib/model/errors';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';
import type { Setup } from './backend';

/** The client's id and secret are in Secrets of the server's own namespace, as Argo keeps them. */
export async function openSingleSignOn({ config: { sso }, clock, log }: Setup, kube: KubeClient): Promise<Oidc> {
  if (!sso) throw new HeadwayError('Invalid', '--auth sso needs the key "sso" in the config');
  const settings = {
    ...sso,
    clientId: await secretValue(kube, sso.clientId),
    clientSecret: await secretValue(kube, sso.clientSecret),
    sessionSeconds: Math.round(parseDurationMs(sso.sessionExpiry) / 1000),
    groupsClaim: sso.customGroupClaimName,
    groupPatterns: sso.filterGroupsRegex,
  };
  return new Oidc(settings, rbacDecisions(kube, clock), clock, log);
}

async function secretValue(kube: KubeClient, { name, key }: KeySelector): Promise<string> {
  const value = (await kube.get(SECRET, { namespace: kube.namespace, name }))?.data?.[key];
  if (value) return Buffer.from(value, 'base64').toString().trim();
  throw new HeadwayError('Invalid', `sso: there is no Secret ${kube.namespace}/${name} with the key "${key}"`);
}
