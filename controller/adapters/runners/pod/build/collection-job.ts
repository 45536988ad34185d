// A Job that deletes artifacts. Like the steps that made them, it runs in the workflow's namespace, with its secrets.

import type { CollectionJob, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { RunId } from '@/controller/ports/runner';
import type { Artifact, ArtifactGC } from '@/lib/model/artifact';
import { fnv32a } from '@/lib/model/names';
import { epochLabels } from '../identity';
import { MAIN, type PodConfig } from '../layout';
import { patched } from './draft';
import { executorContainer, HELPER_COMMAND, jobVariables, secretsIn } from './executor';
import { restricted } from './security';

const KEEP_SECONDS = 3600;
/** The Job controller's backoff makes this about an hour. */
const TRIES = 12;

export interface Collection {
  readonly run: RunId;
  readonly epoch: number;
  readonly artifacts: readonly Artifact[];
  readonly settings: ArtifactGC;
  readonly imagePullSecrets: PodSpec['imagePullSecrets'];
  /** It waits for the workflow's deletion. */
  readonly suspend: boolean;
}

/** It has no owner, because it may have to outlive the workflow. Its name follows from its work. */
export function collectionJob(collection: Collection, config: PodConfig): CollectionJob {
  const { run, epoch, artifacts, settings, imagePullSecrets, suspend } = collection;
  const executor = executorContainer(MAIN, config);
  const container = {
    ...executor,
    command: HELPER_COMMAND,
    env: [
      ...(executor.env ?? []),
      ...jobVariables({ verb: 'delete', runUid: run.uid, items: artifacts, secrets: secretsIn(artifacts) }),
    ],
    securityContext: executor.securityContext ?? restricted(),
    // They name a workflow's volumes, which the Job does not have.
    volumeMounts: undefined,
  };
  const { serviceAccountName, podMetadata, podSpecPatch } = settings;
  const pod = { restartPolicy: 'Never', serviceAccountName, imagePullSecrets, containers: [container] };
  const hash = fnv32a(JSON.stringify([run.uid, epoch, suspend, artifacts]));
  return {
    metadata: {
      namespace: run.namespace,
      name: `${run.name.slice(0, 40).replace(/\W+$/, '')}-artgc-${hash}`,
      labels: epochLabels({ run, epoch }, config.instanceID),
    },
    spec: {
      suspend,
      backoffLimit: TRIES,
      ttlSecondsAfterFinished: KEEP_SECONDS,
      template: { metadata: podMetadata, spec: patched(pod, podSpecPatch) },
    },
  };
}
