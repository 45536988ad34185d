import type { WorkflowSpec } from '@/lib/model/manifest';
import type { StringMap } from '@/lib/model/objects';
import type { Template } from '@/lib/model/template';
import { manifest as objectOf } from '../product/manifests';

export { shell } from '../product/manifests';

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
  return objectOf(kind, { name }, spec);
}

export function workflow(name: string, main: Template, parameters?: StringMap): object {
  return manifest('Workflow', name, specOf(main, parameters));
}
