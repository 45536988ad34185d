// Cluster tests run against whatever KUBECONFIG names. They keep to namespaces of their own and add only missing CRDs,
// unless HEADWAY_DISPOSABLE_CLUSTER=1 says that nobody else uses the cluster.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import yaml from 'js-yaml';
import { onTestFinished } from 'vitest';
import { connect, type KubeClient } from '@/controller/adapters/kubernetes/client';
import { SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import { ignoreCodes } from '@/lib/model/errors';
import { defineKind } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import { until } from '../product/until';

export const DEPLOY_DIR = fileURLToPath(new URL('../../deploy/', import.meta.url));
/** For `expect.poll`. The limit only catches a hang. */
export const POLL_OPTIONS = { timeout: 100_000, interval: 100 };
/** For the end of the name of a test that changes what the whole cluster shares. */
export const SHARED_CLUSTER_SKIP =
  !process.env.HEADWAY_DISPOSABLE_CLUSTER && ' (skipped: HEADWAY_DISPOSABLE_CLUSTER is not set)';

export interface Crd extends KubeObject {
  spec: { group: string; names: { plural: string }; versions: { name: string }[] };
}

const CRD = defineKind<Crd>('apiextensions.k8s.io/v1', 'CustomResourceDefinition', false);
const NAMESPACE = defineKind('v1', 'Namespace', false);

let shared: Promise<KubeClient> | undefined;

/** One client for the whole test file, on a cluster that serves our CRDs. */
export function testCluster(): Promise<KubeClient> {
  if (!process.env.KUBECONFIG) throw new Error('Cluster tests need KUBECONFIG to name a cluster that is for testing.');
  shared ??= connect().then(async (client) => {
    await Promise.all(ourCrds().map((crd) => installCrd(client, crd)));
    return client;
  });
  return shared;
}

export function ourCrds(): Crd[] {
  return readdirSync(`${DEPLOY_DIR}crds`)
    .filter((file) => file !== 'kustomization.yaml')
    .map((file) => yaml.load(readFileSync(`${DEPLOY_DIR}crds/${file}`, 'utf8')) as Crd);
}

/** Leaves one of the same name as it is. */
export async function installCrd(client: KubeClient, crd: Crd): Promise<void> {
  await client.create(CRD, crd).catch(ignoreCodes('AlreadyExists'));
  const { group, names, versions } = crd.spec;
  const path = `/apis/${group}/${versions[0]?.name}/${names.plural}`;
  await until(`${path} to be served`, () => client.request({ path, query: { limit: 1 } }).catch(() => undefined));
}

export async function replaceCrds(crds: readonly Crd[]): Promise<void> {
  const client = await testCluster();
  for (const crd of crds) {
    const stored = await client.get(CRD, { namespace: '', name: crd.metadata.name ?? '' });
    if (stored) await client.replace(CRD, { ...crd, metadata: stored.metadata });
    await installCrd(client, crd);
  }
}

/** A new namespace in which pods can be created at once. */
export async function createNamespace(): Promise<string> {
  const client = await testCluster();
  const { metadata } = await client.create(NAMESPACE, { metadata: { generateName: 'headway-test-' } });
  const account = { metadata: { namespace: metadata.name, name: 'default' } };
  await client.create(SERVICE_ACCOUNT, account).catch(ignoreCodes('AlreadyExists'));
  return metadata.name;
}

export async function deleteNamespace(name: string): Promise<void> {
  await (await testCluster()).delete(NAMESPACE, { namespace: '', name });
}

/** A new namespace that goes when the current test ends. */
export async function freshNamespace(): Promise<string> {
  const name = await createNamespace();
  onTestFinished(() => deleteNamespace(name));
  return name;
}

export async function kubectl(args: readonly string[], input = ''): Promise<string> {
  const call = promisify(execFile)('kubectl', args, { maxBuffer: Number.POSITIVE_INFINITY });
  call.child.stdin?.end(input);
  return (await call).stdout;
}
