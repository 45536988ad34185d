// Argo's controller takes settings from its flags and its environment too, and none of those is in its ConfigMap.
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { type PodContainer, type PodSpec, SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Config } from '@/controller/config/schema';
import { defineKind } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import { type Findings, nameOf } from './finding';

type Deployment = KubeObject & { spec: { template: { spec: PodSpec } } };

const DEPLOYMENT = defineKind<Deployment>('apps/v1', 'Deployment');
const CLOUD_IDENTITIES = [
  'eks.amazonaws.com/role-arn',
  'iam.gke.io/gcp-service-account',
  'azure.workload.identity/client-id',
];

/** Those that change what a workflow does. The others tune Argo's own machinery. */
const VARIABLES: Readonly<Record<string, string>> = {
  LEADER_ELECTION_DISABLE:
    'Argo holds no Lease, so stop it before Headway starts in cluster mode, or both will run workflows',
  POD_NAMES: 'new pods are named as with v2',
  DISABLE_MAX_RECURSION: "Headway's own limit on depth applies",
  EXPRESSION_TEMPLATES: 'expressions are always evaluated',
  TRANSIENT_ERROR_PATTERN: 'OnTransientError does not use this pattern',
  RETRY_HOST_NAME_LABEL_KEY: "a retry avoids a node by the node's name",
  WORKFLOW_USER_OVERRIDE_ALLOWLIST: 'under templateReferencing, no further field may be overridden',
  CACHE_GC_PERIOD: 'entries of memoization caches are not collected',
  HTTPS_PROXY: 'give Headway this variable too',
  HTTP_PROXY: 'give Headway this variable too',
  NO_PROXY: 'give Headway this variable too',
  SSO_DELEGATE_RBAC_TO_NAMESPACE:
    "give Headway this variable too; each user must then also match a rule in Headway's own namespace",
};

export interface ArgoController {
  readonly name: string;
  readonly container: PodContainer;
}

export async function findController(
  client: KubeClient,
  namespace: string,
  findings: Findings,
): Promise<ArgoController | undefined> {
  const listing = await findings.reading(`Deployments in ${namespace}`, client.list(DEPLOYMENT, { namespace }));
  for (const deployment of listing?.items ?? []) await checkPodSettings(client, deployment, findings);
  for (const deployment of listing?.items ?? []) {
    const container = deployment.spec.template.spec.containers.find(({ command = [], image }) =>
      [...command, image].some((word) => word?.includes('workflow-controller')),
    );
    if (container) return { name: nameOf(deployment), container };
  }
  if (listing)
    findings.warning(`Namespace ${namespace}`, "Argo's controller is not here; --namespace says where it is");
  return undefined;
}

/** Every flag may also be given as a variable. A flag with no value is `true`. */
export function settingOf(
  { container: { command = [], args = [], env = [] } }: ArgoController,
  flag: string,
): string | undefined {
  const words = [...command, ...args].flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/, 2) : word));
  const at = words.lastIndexOf(`--${flag}`);
  if (at < 0) return env.find(({ name }) => name === `ARGO_${flag.toUpperCase().replaceAll('-', '_')}`)?.value;
  const next = words[at + 1];
  return next === undefined || next.startsWith('-') ? 'true' : next;
}

/** Gives the one namespace that Argo looks after, if it keeps to one. */
export function checkController(
  controller: ArgoController,
  namespace: string,
  config: Config,
  findings: Findings,
): string | undefined {
  const { fromConfigMaps, fromWorkflows } = config.executorPlugins ?? {};
  for (const [flag, key, isOn] of [
    ['executor-plugins', 'fromConfigMaps', fromConfigMaps],
    ['workflow-level-executor-plugins', 'fromWorkflows', fromWorkflows],
  ] as const) {
    if (settingOf(controller, flag) === 'true' && !isOn)
      findings.warning(controller.name, `it runs with ${flag}, so set executorPlugins.${key}`);
  }
  if (settingOf(controller, 'namespaced') !== 'true') return config.namespace;
  const managed = settingOf(controller, 'managed-namespace') ?? namespace;
  if (config.namespace !== managed) {
    findings.warning(
      controller.name,
      `it looks after one namespace, so give Headway the setting "namespace: ${managed}"`,
    );
  }
  if (managed !== namespace && config.leaderElection?.namespace !== namespace) {
    findings.warning(controller.name, `its Lease is in ${namespace}, so set leaderElection.namespace to that`);
  }
  return managed;
}

/** Of Argo's controller and of its server. */
async function checkPodSettings(client: KubeClient, deployment: Deployment, findings: Findings): Promise<void> {
  const { containers, serviceAccountName: name = 'default' } = deployment.spec.template.spec;
  const argo = containers.find(({ command = [], image }) =>
    /workflow-controller|argocli/.test([...command, image].join()),
  );
  if (!argo) return;
  const subject = nameOf(deployment);
  for (const { name, value } of argo.env ?? []) {
    const isDefault = value === (name === 'EXPRESSION_TEMPLATES' ? 'true' : 'false');
    if (Object.hasOwn(VARIABLES, name) && !isDefault) findings.warning(subject, `${name} is set: ${VARIABLES[name]}`);
  }
  const account = await findings.reading(
    subject,
    client.get(SERVICE_ACCOUNT, { namespace: deployment.metadata.namespace ?? '', name }),
  );
  const identity = CLOUD_IDENTITIES.find((key) => account?.metadata.annotations?.[key]);
  if (identity)
    findings.warning(subject, `its service account has a cloud identity (${identity}); give Headway's one too`);
}
