import type { ObjectKey } from '../model/objects';

export function runPath({ namespace, name }: ObjectKey, nodeId?: string): string {
  return `/workflows/${namespace}/${name}${nodeId ? `?nodeId=${encodeURIComponent(nodeId)}` : ''}`;
}

/** `query` is what one would type into the query bar. */
export function runsPath(query = ''): string {
  return query ? `/workflows?${new URLSearchParams({ q: query }).toString()}` : '/workflows';
}

/** A ClusterWorkflowTemplate has the empty namespace. */
export function templatePath({ namespace, name }: ObjectKey): string {
  return namespace ? `/workflow-templates/${namespace}/${name}` : `/cluster-workflow-templates/${name}`;
}

export function cronPath({ namespace, name }: ObjectKey): string {
  return `/cron-workflows/${namespace}/${name}`;
}

export function submitTemplatePath({ namespace, name }: ObjectKey): string {
  return namespace ? `/submit?namespace=${namespace}&template=${name}` : `/submit?clusterTemplate=${name}`;
}

/** One of Headway's own routes on a run. */
export function runApiPath({ namespace, name }: ObjectKey, part: string): string {
  return `/api/headway/runs/${namespace}/${name}/${part}`;
}
