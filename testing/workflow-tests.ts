import type { Source } from '@/controller/workflow-tests/play/subject';
import { readManifests } from '@/lib/language/manifests';

export function sourcesIn(file: string, yaml: string): Source[] {
  const { documents, faults } = readManifests(new TextEncoder().encode(yaml));
  if (faults.length > 0) throw new Error(`${file}: ${faults[0]?.message}`);
  return documents.map((document) => ({ ...document, file, foundInFolder: false }));
}

/** `spec` is the YAML under `spec:`, indented by two spaces, which begins on line 5. */
export function manifestText(spec: string, { kind = 'Workflow', metadata = '{name: w}' } = {}): string {
  const apiVersion = kind === 'WorkflowTest' ? 'headway.dev/v1' : 'argoproj.io/v1alpha1';
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: ${metadata}\nspec:${spec}\n`;
}
