import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { Oidc, type UserRights } from '@/controller/api/auth/oidc';
import { rbacDecisions } from '@/controller/api/auth/reviews';
import { CALLBACK_PATH } from '@/controller/api/auth/single-sign-on';
import { secretText } from '@/controller/base/secret';
import { HeadwayError } from '@/lib/model/errors';
import { SECRET } from '@/lib/model/kinds';
import type { KeySelector } from '@/lib/model/objects';
import type { Setup } from './backend';

/** The client's id and secret are in Secrets of the server's own namespace, as Argo keeps them. */
export async function openSingleSignOn(setup: Setup, kube: KubeClient): Promise<Oidc> {
  const { sso, server } = setup.config;
  if (!sso) throw new HeadwayError('Invalid', '--auth sso needs the key "sso" in the config');
  const settings = {
    ...sso,
    clientId: await secretValue(kube, sso.clientId),
    clientSecret: await secretValue(kube, sso.clientSecret),
    redirectUrl: sso.redirectUrl ?? server?.publicUrl?.replace(/\/*$/, CALLBACK_PATH),
  };
  return new Oidc(settings, await userRights(setup, kube), setup.clock, setup.log);
}

async function userRights({ config, clock, log }: Setup, kube: KubeClient): Promise<UserRights> {
  const { rbac, prefix } = config.sso ?? {};
  if (!rbac?.enabled) {
    log.info({ prefix }, 'users who sign in have only the rights that are bound to their own names and groups');
    return { allows: rbacDecisions(kube, clock) };
  }
  const settings = {
    namespace: rbac.namespace ?? config.namespace ?? kube.namespace,
    delegates: !config.namespace && process.env.SSO_DELEGATE_RBAC_TO_NAMESPACE === 'true',
  };
  log.info(settings, 'users who sign in have the rights of the service account whose rule they match');
  const { AccountRules } = await import('@/controller/api/auth/account-rules');
  return new AccountRules(kube, settings, clock);
}

async function secretValue(kube: KubeClient, { name, key }: KeySelector): Promise<string> {
  const value = secretText(await kube.get(SECRET, { namespace: kube.namespace, name }), key);
  if (value) return value.trim();
  throw new HeadwayError('Invalid', `sso: there is no Secret ${kube.namespace}/${name} with the key "${key}"`);
}
