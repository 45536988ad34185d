import { useQuery } from '@tanstack/react-query';
import { templatePath } from '@/lib/format/paths';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type RunHead, specOf } from '@/lib/model/run';
import type { Parameter } from '@/lib/model/template';
import { api } from '../../ui/api';

/**
 * A run's parameters, for a form. An argument replaces its template's parameter whole, so the choices and description
 * come from the template, if that can still be read.
 */
export function useParameters(run: RunHead): readonly Parameter[] {
  const ref = run.spec.workflowTemplateRef;
  const path = ref && templatePath({ namespace: ref.clusterScope ? '' : run.metadata.namespace, name: ref.name });
  const { data } = useQuery({
    queryKey: ['stored-template', path],
    queryFn: ({ signal }) => api<{ spec: WorkflowSpec }>(`/api/v1${path}`, { signal }),
    enabled: path !== undefined,
  });
  return (specOf(run).arguments?.parameters ?? []).map((parameter) => {
    const declared = data?.spec.arguments?.parameters?.find(({ name }) => name === parameter.name);
    return { enum: declared?.enum, description: declared?.description, ...parameter };
  });
}
