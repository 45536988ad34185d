import type { WorkflowSpec } from '@/lib/model/manifest';
import type { StringMap } from '@/lib/model/objects';
import type { Template } from '@/lib/model/template';

export function shell(name: string, script: string): Template {
  return { name, container: { image: 'busybox', command: ['sh', '-c', script] } };
}

/** It starts no process, and stays open until it is resumed. */
export const APPROVAL: Template = { name: 'main', suspend: {} };

export function specOf(main: Template, parameters: StringMap = {}): WorkflowSpec {
  return {
    entrypoint: main.name,
    arguments: { parameters: Object.entries(parameters).map(([name, value]) => ({ name, value })) },
    templates: [main],
  };
}

export function manifest(kind: string, name: string, spec: object): object {
  return { apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name }, spec };
}

export function workflow(name: string, main: Template, parameters?: StringMap): object {
  return manifest('Workflow', name, specOf(main, parameters));
}
