// The templates, schedules and open runs on a cluster, as cluster mode would take them.
import { parseRepository } from '@/controller/adapters/artifacts/repositories';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import type { Config } from '@/controller/config/schema';
import { groupBy } from '@/lib/base/maps';
import { partFaults, templatesAmong, validateManifest } from '@/lib/language/validate';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { messageOf } from '@/lib/model/json';
import {
  CLUSTER_WORKFLOW_TEMPLATE,
  CONFIG_MAP,
  CRON_WORKFLOW,
  type Kind,
  WORKFLOW_EVENT_BINDING,
  WORKFLOW_TEMPLATE,
} from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { KubeObject } from '@/lib/model/objects';
import { type Findings, nameOf } from './finding';

const ARTIFACT_GC_FINALIZER = 'workflows.argoproj.io/artifact-gc';

/** Gives the objects that it checked. */
export async function checkObjects(
  client: KubeClient,
  namespace: string | undefined,
  config: Config,
  findings: Findings,
): Promise<KubeObject[]> {
  const list = async <T extends KubeObject>(kind: Kind<T>, selectors = {}): Promise<T[]> =>
    (await findings.reading(kind.plural, client.list(kind, { namespace, ...selectors })))?.items ?? [];
  const instance = config.instanceID ? `${LABEL.instanceId}=${config.instanceID}` : `!${LABEL.instanceId}`;
  const clusterTemplates = await list(CLUSTER_WORKFLOW_TEMPLATE);
  const runs = await list(WORKFLOW, { labelSelector: instance });
  const objects: KubeObject[] = [
    ...clusterTemplates,
    ...(await list(WORKFLOW_TEMPLATE)),
    ...(await list(CRON_WORKFLOW, { labelSelector: instance })),
    ...(await list(WORKFLOW_EVENT_BINDING, { labelSelector: instance })),
    ...runs.filter(({ metadata }) => metadata.labels?.[LABEL.completed] !== 'true'),
  ];
  for (const [, neighbours] of groupBy(objects, ({ metadata }) => metadata.namespace)) {
    const templates = templatesAmong([...clusterTemplates, ...neighbours]);
    for (const object of neighbours) {
      // A cluster's template may use those of whichever namespace runs it.
      const tolerate = object.metadata.namespace
        ? (['unknownFields'] as const)
        : (['unknownFields', 'missingTemplates'] as const);
      const context = { mode: 'cluster', templates, defaults: config.workflowDefaults, tolerate } as const;
      findings.add(nameOf(object), validateManifest({ ...object, status: undefined }, context));
    }
  }
  for (const run of runs) checkHandover(run, findings);
  for (const configMap of await list(CONFIG_MAP, { fieldSelector: 'metadata.name=artifact-repositories' })) {
    for (const [key, text] of Object.entries(configMap.data ?? {})) {
      try {
        findings.add(
          `${nameOf(configMap)}, key ${key}`,
          partFaults('artifactRepository', parseRepository(text, key), { mode: 'cluster' }),
        );
      } catch (error) {
        findings.error(nameOf(configMap), messageOf(error));
      }
    }
  }
  return objects;
}

function checkHandover(run: ArgoWorkflow, findings: Findings): void {
  const inAgent = Object.values(run.status?.nodes ?? {}).find(
    ({ type, phase }) => ['HTTP', 'Plugin'].includes(type) && ['Pending', 'Running'].includes(phase ?? ''),
  );
  if (inAgent) findings.warning(nameOf(run), `let it finish first: Argo's agent pod is running ${inAgent.displayName}`);
  if (run.metadata.finalizers?.includes(ARTIFACT_GC_FINALIZER)) {
    findings.warning(
      nameOf(run),
      'only Argo collects its artifacts; delete it before the switch, or later with --force',
    );
  }
}
