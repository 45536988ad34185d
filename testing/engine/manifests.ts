import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Template } from '@/lib/model/template';

const container = { image: 'busybox', command: ['sh', '-c', 'true'] };

/** A step template with whatever else a test needs on it. */
export function leaf(name: string, fields: Template = {}): Template {
  return { name, container, ...fields };
}

const ECHO = leaf('echo', {
  inputs: { parameters: [{ name: 'text' }] },
  outputs: { parameters: [{ name: 'out', valueFrom: { path: '/tmp/out' } }] },
  container: { image: 'busybox', command: ['echo'], args: ['{{inputs.parameters.text}}'] },
});

/** A manifest whose entrypoint is `main`. The templates `work`, and `echo` with the input `text`, are always there. */
export function workflow(main: Template, others: readonly Template[] = [], spec: WorkflowSpec = {}): string {
  const templates = [{ name: 'main', ...main }, leaf('work'), ECHO, ...others];
  return JSON.stringify({ kind: 'Workflow', metadata: {}, spec: { entrypoint: 'main', templates, ...spec } });
}
