// Objects as the real Argo v4.1.2 left them. They are not ours to copy, so tests read them from beside the checkout.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import type { KubeObject, Stored } from '@/lib/model/objects';

const FOLDER = new URL('../../../shared/conformance/argo-stuck/', import.meta.url);

/** For the end of a skipped test's name. */
export const NO_STUCK_SAMPLES = !existsSync(FOLDER) && ' (skipped: the samples are not beside the checkout)';
export const STUCK_SAMPLES = NO_STUCK_SAMPLES ? [] : readdirSync(FOLDER).map((file) => file.replace('.json', ''));

export function stuckSample(name: string): { workflow: Stored<ArgoWorkflow>; others: Stored<KubeObject>[] } {
  const [workflow, ...others] = JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8')).items;
  return { workflow, others };
}
