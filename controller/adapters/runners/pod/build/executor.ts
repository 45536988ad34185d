// Containers that run our own image.

import { secretsOf } from '@/controller/adapters/artifacts/locations';
import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Artifact } from '@/lib/model/artifact';
import type { KeySelector } from '@/lib/model/objects';
import type { EnvVar } from '@/lib/model/pod';
import { type HelperJob, JOB_VARIABLE, secretVariable } from '../helper/job';
import { executorImageOf, IMAGE, type PodConfig } from '../layout';
import { toVariables } from '../shim-protocol';

/** With a larger young generation, a transfer's chunks pile up for longer than a limit of 128Mi allows. */
export const HELPER_COMMAND = [IMAGE.node, '--max-semi-space-size=1', `${IMAGE.home}/dist/pod-helper.js`];

export function executorContainer(name: string, config: PodConfig): PodContainer {
  return { ...config.executor, name, image: executorImageOf(config) };
}

export function jobVariables(job: HelperJob): EnvVar[] {
  const secrets = 'secrets' in job ? job.secrets : [];
  return [
    ...toVariables(JOB_VARIABLE, job),
    ...secrets.map((secretKeyRef, index) => ({ name: secretVariable(index), valueFrom: { secretKeyRef } })),
  ];
}

export function secretsIn(artifacts: readonly Artifact[]): KeySelector[] {
  const named = artifacts.flatMap(secretsOf).filter(({ name }) => name);
  return [...new Map(named.map((selector) => [`${selector.name}/${selector.key}`, selector])).values()];
}
