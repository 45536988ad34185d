import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import type { Step } from '@/controller/ports/runner';
import { FRESH } from '@/lib/base/spread';
import { isRecord } from '@/lib/model/json';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { mountedVolumeNames } from './nodes/render-step';

const DIGEST_BYTES = 8;

/** These say when steps run and what is cleared away afterwards, and cannot change what a step does. */
const NOT_OF_THE_WORK: Partial<Record<keyof WorkflowSpec, undefined>> = {
  activeDeadlineSeconds: undefined,
  archiveLogs: undefined,
  artifactGC: undefined,
  entrypoint: undefined,
  parallelism: undefined,
  podDisruptionBudget: undefined,
  podGC: undefined,
  priority: undefined,
  shutdown: undefined,
  suspend: undefined,
  ttlStrategy: undefined,
  volumeClaimGC: undefined,
  workflowTemplateRef: undefined,
};

/** Keys are sorted and empty fields left out, since a store or an editor may change either. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isRecord(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const isGiven = (key: string): boolean =>
    value[key] != null && !(Array.isArray(value[key]) && value[key].length === 0);
  const keys = Object.keys(value).filter(isGiven).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`;
}

/** Runs hold these, so a change in how one is made has their steps run again when they are continued. */
export function digestOf(value: unknown): string {
  return bytesToHex(sha256(canonical(value)).subarray(0, DIGEST_BYTES));
}

/** Equal for two steps that would do the same: one template, with the same values, on the same volumes. */
export function stepDigest({ template, workflow }: Pick<Step, 'template' | 'workflow'>): string {
  const mounted = mountedVolumeNames(template);
  return digestOf([
    template,
    {
      ...FRESH,
      ...workflow,
      ...NOT_OF_THE_WORK,
      volumes: workflow.volumes?.filter(({ name }) => mounted.has(name)),
      volumeClaimTemplates: workflow.volumeClaimTemplates?.filter(({ metadata }) => mounted.has(metadata?.name ?? '')),
    },
  ]);
}
