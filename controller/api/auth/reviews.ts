// Delegates authentication and authorisation to Kubernetes. Headway then acts under its own identity.

import { randomUUID } from 'node:crypto';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { Clock } from '@/controller/base/clock';
import { sha256 } from '@/controller/base/digest';
import { HeadwayError, ignoreCodes } from '@/lib/model/errors';
import type { Access, Caller, Right } from './access';
import { createAuthCache } from './cache';

const AUTHORIZATION = '/apis/authorization.k8s.io/v1';
const CORE_RESOURCES = ['pods', 'configmaps', 'secrets', 'events', 'namespaces'];
/** What an HTTP header can carry. */
const TOKEN_SHAPE = /^[!-~]+$/;

type ApiRequester = Pick<KubeClient, 'request'>;
export type Reviewer = ApiRequester & { as(token: string): ApiRequester };

function attributesOf({ verb, resource: path, namespace, name }: Right): object {
  const [resource = '', subresource] = path.split('/');
  return {
    verb,
    group: CORE_RESOURCES.includes(resource) ? '' : resource === 'taskactions' ? 'flyte.org' : 'argoproj.io',
    resource,
    subresource,
    namespace,
    name,
  };
}

async function review(client: ApiRequester, plural: string, spec: object): Promise<boolean> {
  const path = `${AUTHORIZATION}/${plural}`;
  const { status } = await client.request<{ status?: { allowed?: boolean } }>({ method: 'POST', path, body: { spec } });
  return status?.allowed === true;
}

async function userOf(client: ApiRequester): Promise<Caller | undefined> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  type Answer = { status?: { userInfo?: { username?: string; groups?: string[] } } };
  const answer = await client
    .request<Answer>({ method: 'POST', path, body: {} })
    .catch(ignoreCodes('Unauthenticated', 'Forbidden'));
  const { username, groups = [] } = answer?.status?.userInfo ?? {};
  return username && username !== 'system:anonymous' ? { name: username, groups, source: 'kubernetes' } : undefined;
}

/** Callers who bring a Kubernetes token. The reviews are made with that token, so they need no right of Headway's. */
export function kubernetesAccess(kube: Reviewer, clock: Clock): Access {
  const users = createAuthCache<Caller | undefined>(clock);
  const decisions = createAuthCache<boolean>(clock);
  // Not on the Caller, which is shown to browsers.
  const sessions = new WeakMap<Caller, { readonly client: ApiRequester; readonly digest: string }>();

  async function signIn(token: string, digest: string): Promise<Caller | undefined> {
    const client = kube.as(token);
    const caller = await userOf(client);
    if (!caller) return undefined;
    // `kubectl proxy` and its like add an identity of their own to every request, whatever token it carries.
    if (await users.get('a stranger', () => userOf(kube.as(randomUUID())))) {
      throw new HeadwayError('Unauthenticated', "the cluster's address accepts any token, so it cannot vouch for one");
    }
    sessions.set(caller, { client, digest });
    return caller;
  }

  return {
    async identify(token) {
      if (!token || !TOKEN_SHAPE.test(token)) return undefined;
      const digest = sha256(token);
      return users.get(digest, () => signIn(token, digest));
    },
    async allows(caller, right) {
      const session = sessions.get(caller);
      if (!session) return false;
      const spec = { resourceAttributes: attributesOf(right) };
      const key = JSON.stringify([session.digest, spec]);
      return decisions.get(key, () => review(session.client, 'selfsubjectaccessreviews', spec));
    },
  };
}

/** For callers whom Kubernetes has never seen: what RBAC grants to a user of that name, in those groups. */
export function rbacDecisions(kube: ApiRequester, clock: Clock): Access['allows'] {
  const decisions = createAuthCache<boolean>(clock);
  return ({ name, groups }, right) => {
    const spec = { user: name, groups, resourceAttributes: attributesOf(right) };
    return decisions.get(JSON.stringify(spec), () => review(kube, 'subjectaccessreviews', spec));
  };
}
