import { withParameters } from '@/controller/engine/actions/parameters';
import { HeadwayError } from '@/lib/model/errors';
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { Workflow, WorkflowTemplateRef } from '@/lib/model/manifest';
import type { StringMap } from '@/lib/model/objects';
import type { SubmitOptions } from './submit-schema';

export function workflowFromTemplate({ name, clusterScope }: WorkflowTemplateRef): Workflow {
  const label = clusterScope ? LABEL.clusterWorkflowTemplate : LABEL.workflowTemplate;
  return {
    apiVersion: ARGO_API_VERSION,
    kind: 'Workflow',
    metadata: { generateName: `${name}-`, labels: { [label]: name } },
    spec: { workflowTemplateRef: clusterScope ? { name, clusterScope } : { name } },
  };
}

export function pairsOf(texts: readonly string[]): StringMap {
  const split = (text: string): [string, string] => {
    const equals = text.indexOf('=');
    if (equals < 1) throw new HeadwayError('Invalid', `"${text}" is not of the form NAME=VALUE`);
    return [text.slice(0, equals), text.slice(equals + 1)];
  };
  return Object.fromEntries(texts.map(split));
}

function merged(map: StringMap | undefined, pairs: string | undefined): StringMap | undefined {
  return pairs ? { ...map, ...pairsOf(pairs.split(',')) } : map;
}

export function withSubmitOptions(workflow: Workflow, options: SubmitOptions): Workflow {
  const { metadata, spec } = workflow;
  const { name, generateName, entryPoint, serviceAccount, podPriorityClassName, priority, ownerReference } = options;
  return {
    ...workflow,
    metadata: {
      ...metadata,
      ...(name && { name }),
      ...(generateName && { generateName }),
      ...(ownerReference && { ownerReferences: [...(metadata.ownerReferences ?? []), ownerReference] }),
      labels: merged(metadata.labels, options.labels),
      annotations: merged(metadata.annotations, options.annotations),
    },
    spec: {
      // Against no enums: admission checks those, and names every fault at once.
      ...withParameters(spec, options.parameters, {}),
      ...(entryPoint && { entrypoint: entryPoint }),
      ...(serviceAccount && { serviceAccountName: serviceAccount }),
      ...(podPriorityClassName && { podPriorityClassName }),
      ...(priority !== undefined && { priority }),
    },
  };
}
