// The smallest manifests that do what a test needs.
import { ARGO_API_VERSION } from '@/lib/model/kinds';
import type { Workflow, WorkflowSpec } from '@/lib/model/manifest';
import type { ObjectMeta } from '@/lib/model/objects';
import type { Template } from '@/lib/model/template';

export function shell(name: string, script: string): Template {
  return { name, container: { image: 'busybox', command: ['sh', '-c', script] } };
}

/** Its first template is the entrypoint. */
export function specOf(...templates: Template[]): WorkflowSpec {
  return { entrypoint: templates[0]?.name, templates };
}

export function manifest<Spec = WorkflowSpec>(
  kind: string,
  metadata: ObjectMeta,
  spec: Spec,
): Omit<Workflow, 'spec'> & { spec: Spec } {
  return { apiVersion: ARGO_API_VERSION, kind, metadata, spec };
}

/** A workflow of one step. */
export function script(name: string, source: string, metadata: ObjectMeta = {}): Workflow {
  return manifest('Workflow', { name, ...metadata }, specOf(shell('main', source)));
}

/** A workflow that waits for a person, and so stays open at no cost. */
export function waiting(name: string, metadata: ObjectMeta = {}): Workflow {
  return manifest(
    'Workflow',
    { name, ...metadata },
    specOf({ name: 'main', steps: [[{ name: 'gate', template: 'gate' }]] }, { name: 'gate', suspend: {} }),
  );
}

/** Says its parameter `word`. */
export const SAYING: WorkflowSpec = {
  ...specOf(shell('main', 'echo "said {{workflow.parameters.word}}"')),
  arguments: { parameters: [{ name: 'word', value: 'hello' }] },
};
