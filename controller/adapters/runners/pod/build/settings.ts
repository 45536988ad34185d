import type { PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import { isRecord, type JsonObject } from '@/lib/model/json';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

/** The fields that pass from a workflow or a template to its pod as they are. The template's win. */
export function passedSettings({ template, workflow }: Step): Omit<PodSpec, 'containers'> {
  return {
    restartPolicy: 'Never',
    // The engine keeps deadlines. This one also holds while no controller runs.
    activeDeadlineSeconds: Number(template.activeDeadlineSeconds) || undefined,
    serviceAccountName: firstGiven(template.serviceAccountName, workflow.serviceAccountName),
    automountServiceAccountToken: template.automountServiceAccountToken ?? workflow.automountServiceAccountToken,
    nodeSelector: firstGiven(template.nodeSelector, workflow.nodeSelector),
    affinity: template.affinity ?? workflow.affinity,
    tolerations: firstGiven(template.tolerations, workflow.tolerations),
    schedulerName: firstGiven(template.schedulerName, workflow.schedulerName),
    priorityClassName: firstGiven(template.priorityClassName, workflow.podPriorityClassName),
    securityContext: template.securityContext ?? workflow.securityContext,
    hostAliases: firstGiven([...(workflow.hostAliases ?? []), ...(template.hostAliases ?? [])]),
    resources: template.podResources ?? workflow.podResources,
    resourceClaims: firstGiven(template.resourceClaims, workflow.resourceClaims),
    imagePullSecrets: workflow.imagePullSecrets,
    hostNetwork: workflow.hostNetwork,
    dnsPolicy: workflow.dnsPolicy,
    dnsConfig: workflow.dnsConfig,
  };
}

export function executorAccountOf({ template, workflow }: Step): string | undefined {
  return firstGiven(template.executor?.serviceAccountName, workflow.executor?.serviceAccountName);
}

/** An empty text, list or map counts as not given. */
function firstGiven<T extends object | string>(...values: readonly (T | undefined)[]): T | undefined {
  return values.find((value) => value != null && Object.keys(value).length > 0);
}

/** A node need only meet one term, so each of them must rule the hosts out. */
export function avoiding(affinity: JsonObject | undefined, hosts: readonly string[]): JsonObject | undefined {
  if (hosts.length === 0) return affinity;
  const nodeAffinity = objectAt(affinity, 'nodeAffinity');
  const terms = listAt(objectAt(nodeAffinity, REQUIRED), 'nodeSelectorTerms');
  const notThere = hosts.map((host) => ({ key: 'metadata.name', operator: 'NotIn', values: [host] }));
  const nodeSelectorTerms = (terms.length > 0 ? terms : [{}]).map((term) => ({
    ...term,
    matchFields: [...listAt(term, 'matchFields'), ...notThere],
  }));
  return { ...affinity, nodeAffinity: { ...nodeAffinity, [REQUIRED]: { nodeSelectorTerms } } };
}

export function objectAt(parent: JsonObject | undefined, key: string): JsonObject | undefined {
  const value = parent?.[key];
  return isRecord(value) ? (value as JsonObject) : undefined;
}

function listAt(parent: JsonObject | undefined, key: string): readonly JsonObject[] {
  const value = parent?.[key];
  return Array.isArray(value) ? value : [];
}
