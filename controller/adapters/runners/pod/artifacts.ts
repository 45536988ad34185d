// Where a pod's artifacts are. A cluster has no folder of its own to keep them in, so it needs a repository.

import type { RunId, Step } from '@/controller/ports/runner';
import type { Artifact, ArtifactRepository } from '@/lib/model/artifact';
import { hasLocation, isKeyOnly, storeOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type ArtifactPlan, planArtifacts } from '../../artifacts/locations';
import { Repositories } from '../../artifacts/repositories';
import type { PodContext } from './context';

export function repositoryOf(context: PodContext, run: RunId, workflow: WorkflowSpec): Promise<ArtifactRepository> {
  const { client, config } = context;
  const { artifactRepository } = config;
  const repositories = new Repositories({ objects: client, artifactRepository, controllerNamespace: client.namespace });
  return repositories.of(run.namespace, workflow);
}

/** An optional input that was not supplied is left out, so that nothing is mounted in its place. */
export function planForPod(step: Step, repository: ArtifactRepository): ArtifactPlan {
  const plan = planArtifacts(step, repository);
  const unplaced = [...plan.inputs, ...plan.outputs, ...plan.logs.values()].find(lacksRepository);
  if (unplaced) {
    throw new HeadwayError('Invalid', `artifact "${unplaced.name}" has nowhere to be: no artifactRepository is set up`);
  }
  return {
    inputs: plan.inputs.filter((artifact) => hasLocation(artifact) || !artifact.optional),
    outputs: plan.outputs,
    // A container that never started has no log.
    logs: new Map([...plan.logs].map(([container, artifact]) => [container, { ...artifact, optional: true }])),
  };
}

function lacksRepository(artifact: Artifact): boolean {
  const store = storeOf(artifact);
  return store !== undefined && isKeyOnly(store);
}
