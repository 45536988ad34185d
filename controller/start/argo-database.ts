import { ArgoDatabase } from '@/controller/adapters/argo-database';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { Setup } from './backend';

/** If the config names one. Its Secrets are read through the client, since the store needs it to open. */
export function argoDatabaseOf(
  { config, log }: Pick<Setup, 'config' | 'log'>,
  kube: KubeClient,
): ArgoDatabase | undefined {
  const { persistence, namespace, instanceID: instanceId } = config;
  const access = { objects: kube, namespace: namespace ?? kube.namespace, log };
  return ArgoDatabase.of(persistence, access, { namespace, instanceId });
}
