import type { ObjectKey, RunKey } from '../model/objects';

/** A later run may have taken the name of one that is only in the history, so a link to that one has its uid. */
export function runPath(
  { namespace, name, uid, historical }: RunKey & { readonly historical?: boolean },
  nodeId?: string,
): string {
  const search = new URLSearchParams({ ...(historical && uid && { uid }), ...(nodeId && { nodeId }) }).toString();
  return `/workflows/${namespace}/${name}${search && `?${search}`}`;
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

export function backfillsApiPath(cron: ObjectKey): string {
  return `/api/headway${cronPath(cron)}/backfills`;
}

export function submitTemplatePath({ namespace, name }: ObjectKey): string {
  return namespace ? `/submit?namespace=${namespace}&template=${name}` : `/submit?clusterTemplate=${name}`;
}

/** One of Headway's own routes on a run. */
export function runApiPath({ namespace, name, uid }: RunKey, part: string): string {
  return `/api/headway/runs/${namespace}/${name}/${part}${uid ? `?uid=${encodeURIComponent(uid)}` : ''}`;
}
