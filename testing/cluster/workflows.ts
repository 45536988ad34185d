import type { Workflow, WorkflowSpec } from '@/lib/model/manifest';
import type { Call, Template } from '@/lib/model/template';
import { shell } from '../product/manifests';

const TEMPLATES: readonly Template[] = [
  shell('quick', 'echo done'),
  shell('slow', 'sleep 4'),
  shell('endless', 'trap exit TERM; sleep 600 & wait'),
  { name: 'approval', suspend: {} },
];

/** Steps in a row, each named `<template>-<index>`. The templates are `quick`, `slow`, `endless` and `approval`. */
export function stepsWorkflow(name: string, groups: readonly Partial<Call>[], more: WorkflowSpec = {}): Workflow {
  const steps = groups.map((call, index) => [{ name: `${call.template}-${index}`, ...call }]);
  const spec = { entrypoint: 'main', templates: [{ name: 'main', steps }, ...TEMPLATES], ...more };
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', metadata: { name }, spec };
}
