import type { ObjectKey } from '@/lib/model/objects';

/** The user and the groups that Kubernetes knows a service account by. */
export function identityOfAccount({ namespace, name }: ObjectKey): { user: string; groups: string[] } {
  return {
    user: `system:serviceaccount:${namespace}:${name}`,
    groups: ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'],
  };
}
