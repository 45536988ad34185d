// Containers that run our own image.

import { secretsOf } from '@/controller/adapters/artifacts/locations';
import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Artifact } from '@/lib/model/artifact';
import type { JsonObject } from '@/lib/model/json';
import type { KeySelector } from '@/lib/model/objects';
import type { EnvVar } from '@/lib/model/pod';
import { type HelperJob, JOB_VARIABLE, secretVariable } from '../helper/job';
import { executorImageOf, IMAGE, type PodConfig } from '../layout';
import { toVariables } from '../shim-protocol';
import { objectAt } from './settings';

export const HELPER_COMMAND = [IMAGE.node, `${IMAGE.home}/dist/pod-helper.js`];

export function executorContainer(name: string, config: PodConfig): PodContainer {
  return { ...config.executor, name, image: executorImageOf(config) };
}

/**
 * Ours is as confined as the step's own container, so that a policy which admits that admits ours, and runs as the
 * same user, so that each can read the other's files. Where no user is named, only root is sure to be able to.
 */
export function confinedLike(main: JsonObject = {}, pod: JsonObject = {}, movesFiles = false): JsonObject {
  const { runAsUser, runAsGroup, runAsNonRoot, seccompProfile, readOnlyRootFilesystem } = main;
  const isAnybody = (runAsUser ?? pod.runAsUser) === undefined && !(runAsNonRoot ?? pod.runAsNonRoot);
  const drop = objectAt(main, 'capabilities')?.drop;
  return {
    runAsUser: movesFiles && isAnybody ? 0 : runAsUser,
    runAsGroup,
    runAsNonRoot,
    seccompProfile,
    readOnlyRootFilesystem,
    allowPrivilegeEscalation: false,
    capabilities: drop && { drop },
  };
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
