// `status.artifactRepositoryRef`: a run keeps the repository that it began with, whatever happens to the config.
import type { ArtifactRepository } from './artifact';
import { storeOf } from './artifact-location';
import { isRecord, type JsonObject } from './json';
import type { Run, RunStatus } from './run';

/** In Argo's form. */
export interface RepositoryRef {
  readonly default?: boolean;
  readonly namespace?: string;
  readonly configMap?: string;
  readonly key?: string;
  readonly artifactRepository: ArtifactRepository;
}

/** An empty one stands for the data folder in local mode, and for nothing on a cluster. */
export function repositoryInStatus({ other }: RunStatus): ArtifactRepository | undefined {
  const ref = other?.artifactRepositoryRef;
  return isRecord(ref) && isRecord(ref.artifactRepository) ? ref.artifactRepository : undefined;
}

/** The same, if it names a store. */
export function keptRepositoryOf(status: RunStatus): ArtifactRepository | undefined {
  const repository = repositoryInStatus(status);
  return storeOf(repository) && repository;
}

export function withRepositoryRef(status: RunStatus, ref: RepositoryRef): RunStatus {
  return { ...status, other: { ...status.other, artifactRepositoryRef: ref as unknown as JsonObject } };
}

/** For a run that goes on from this one's results. If nothing was stored, a corrected repository is to apply. */
export function repositoryRefInUse({ status, nodes }: Run): JsonObject | undefined {
  const artifactRepositoryRef = status.other?.artifactRepositoryRef;
  const isInUse = artifactRepositoryRef && [...nodes.all()].some(({ outputs }) => outputs?.artifacts?.length);
  return isInUse ? { artifactRepositoryRef } : undefined;
}
