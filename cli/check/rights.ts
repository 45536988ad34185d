import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import { identityOfAccount } from '@/controller/adapters/kubernetes/service-account';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import type { Config } from '@/controller/config/schema';
import { templatesAmong } from '@/lib/language/validate';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { KubeObject, ObjectKey } from '@/lib/model/objects';
import type { Findings } from './finding';

interface Rule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
}

const STEP_RULE: Rule = { apiGroups: ['argoproj.io'], resources: ['workflowtaskresults'], verbs: ['create', 'patch'] };
const INSTALL_RULES: readonly Rule[] = [
  { apiGroups: ['apps'], resources: ['deployments'], verbs: ['create', 'patch'] },
  { apiGroups: ['rbac.authorization.k8s.io'], resources: ['roles', 'rolebindings'], verbs: ['create'] },
  { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: ['create'] },
];

/** Of the account's rights, or with none of the caller's own. A review stores nothing. */
async function lacking(
  client: KubeClient,
  rules: readonly Rule[],
  namespace: string | undefined,
  account?: ObjectKey,
): Promise<string[]> {
  const who = account && identityOfAccount(account);
  const path = `/apis/authorization.k8s.io/v1/${account ? '' : 'self'}subjectaccessreviews`;
  const missing: string[] = [];
  for (const { apiGroups, resources, verbs } of rules) {
    for (const [whole, verb] of resources.flatMap((each) => verbs.map((verb) => [each, verb] as const))) {
      const [resource, subresource] = whole.split('/');
      const spec = { ...who, resourceAttributes: { group: apiGroups[0], resource, subresource, verb, namespace } };
      const { status } = await client.request<{ status: { allowed: boolean } }>({
        method: 'POST',
        path,
        body: { spec },
      });
      if (!status.allowed) missing.push(`${verb} ${whole}`);
    }
  }
  return missing;
}

export async function checkInstaller(client: KubeClient, namespace: string, findings: Findings): Promise<void> {
  const missing = await lacking(client, INSTALL_RULES, namespace);
  if (missing.length > 0) findings.warning('You', `to install Headway you need to ${missing.join(', ')}`);
}

/** Against the roles that Headway ships with. */
export async function checkServer(
  client: KubeClient,
  account: ObjectKey,
  scope: string | undefined,
  findings: Findings,
): Promise<void> {
  const roles = loadAll(await readFile(join(PACKAGE_ROOT, 'deploy/cluster/rights.yaml'), 'utf8')) as {
    kind: string;
    rules?: Rule[];
  }[];
  const subject = `ServiceAccount ${account.namespace}/${account.name}`;
  for (const { kind, rules = [] } of roles) {
    const missing = await findings.reading(
      subject,
      lacking(client, rules, kind === 'Role' ? account.namespace : scope, account),
    );
    if (missing?.length) findings.error(subject, `it may not ${missing.join(', ')}`);
  }
}

/** The accounts that report steps' results. */
function accountsOf(object: KubeObject, objects: readonly KubeObject[], { workflowDefaults }: Config): ObjectKey[] {
  const { namespace } = object.metadata;
  const { spec: outer } = object as { spec?: WorkflowSpec & { workflowSpec?: WorkflowSpec } };
  const { workflowTemplateRef: ref, ...own } = outer?.workflowSpec ?? outer ?? {};
  const reachable = (): KubeObject[] =>
    objects.filter(({ metadata }) => !metadata.namespace || metadata.namespace === namespace);
  const spec = { ...workflowDefaults?.spec, ...(ref && templatesAmong(reachable())(ref)?.spec), ...own };
  if (!namespace || !spec.entrypoint) return [];
  const inPods = (spec.templates ?? []).filter(({ http, suspend, steps, dag }) => !http && !suspend && !steps && !dag);
  return inPods.map(({ executor, serviceAccountName }) => ({
    namespace,
    name:
      executor?.serviceAccountName ||
      spec.executor?.serviceAccountName ||
      serviceAccountName ||
      spec.serviceAccountName ||
      'default',
  }));
}

export async function checkSteps(
  client: KubeClient,
  objects: readonly KubeObject[],
  config: Config,
  findings: Findings,
): Promise<void> {
  const accounts = objects
    .flatMap((object) => accountsOf(object, objects, config))
    .filter(({ name }) => !name.includes('{{'));
  for (const [subject, account] of new Map(
    accounts.map((each) => [`ServiceAccount ${each.namespace}/${each.name}`, each]),
  )) {
    const check = async (): Promise<void> => {
      if (!(await client.get(SERVICE_ACCOUNT, account)))
        return findings.warning(subject, 'steps name it, and it does not exist');
      const missing = await lacking(client, [STEP_RULE], account.namespace, account);
      if (missing.length > 0)
        findings.warning(
          subject,
          `it may not ${missing.join(', ')}, so its steps show no progress and have 4 KB for outputs`,
        );
    };
    await findings.reading(subject, check());
  }
}
