import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { DraftObject } from '@/lib/api/draft';
import type { Example } from '@/lib/api/settings';
import { cronPath, runPath, templatePath } from '@/lib/format/paths';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import type { Need } from '../shell/rights';
import { api } from '../ui/api';

export interface AppliedObject extends ObjectKey {
  readonly kind: string;
}

/** Stores a text's templates and other objects, then starts its workflows. If any is faulty, nothing is stored. */
export async function applyText(
  text: string,
  namespace: string,
  parameters: readonly string[] = [],
): Promise<readonly AppliedObject[]> {
  const query = new URLSearchParams([['namespace', namespace], ...parameters.map((each) => ['parameter', each])]);
  return (await api<{ objects: AppliedObject[] }>(`/api/headway/apply?${query.toString()}`, { text })).objects;
}

export function toStore({ kind, namespace, name, replaces }: DraftObject): Need {
  const resource = `${kind.toLowerCase()}s`;
  return replaces ? { verb: 'update', resource, namespace, name } : { verb: 'create', resource, namespace };
}

/** The page of the run, or else of the schedule or the template. */
export function pathOfApplied(objects: readonly AppliedObject[]): string | undefined {
  const last = (kind: RegExp): AppliedObject | undefined => objects.findLast((each) => kind.test(each.kind));
  const [run, cron, template] = [last(/^Workflow$/), last(/^CronWorkflow$/), last(/WorkflowTemplate$/)];
  return run ? runPath(run) : cron ? cronPath(cron) : template && templatePath(template);
}

export async function submitFrom(
  namespace: string,
  resourceKind: 'WorkflowTemplate' | 'ClusterWorkflowTemplate' | 'CronWorkflow',
  resourceName: string,
  submitOptions: { parameters?: string[]; entryPoint?: string; labels?: string },
): Promise<ObjectKey> {
  const body = { resourceKind, resourceName, submitOptions };
  return (await api<Stored<KubeObject>>(`/api/v1/workflows/${encodeURIComponent(namespace)}/submit`, { body }))
    .metadata;
}

export function useExamples(): UseQueryResult<Example[]> {
  return useQuery({
    queryKey: ['examples'],
    queryFn: () => api<Example[]>('/api/headway/examples'),
    staleTime: 'static',
  });
}
