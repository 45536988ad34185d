import type { JsonObject } from './json';
import type { KeySelector, StringMap } from './objects';

export interface S3Location {
  key?: string;
  bucket?: string;
  endpoint?: string;
  region?: string;
  insecure?: boolean;
  accessKeySecret?: KeySelector;
  secretKeySecret?: KeySelector;
  sessionTokenSecret?: KeySelector;
  caSecret?: KeySelector;
  useSDKCreds?: boolean;
  createBucketIfNotPresent?: { objectLocking?: boolean };
}

export interface GitLocation {
  repo: string;
  revision?: string;
  branch?: string;
  singleBranch?: boolean;
  depth?: number;
  fetch?: readonly string[];
  disableSubmodules?: boolean;
  usernameSecret?: KeySelector;
  passwordSecret?: KeySelector;
  sshPrivateKeySecret?: KeySelector;
  insecureIgnoreHostKey?: boolean;
  insecureSkipTLS?: boolean;
}

export interface HttpLocation {
  url: string;
  headers?: readonly { name: string; value: string }[];
  auth?: { basicAuth?: { usernameSecret?: KeySelector; passwordSecret?: KeySelector } };
}

export interface ArtifactLocation {
  archiveLogs?: boolean;
  s3?: S3Location;
  git?: GitLocation;
  http?: HttpLocation;
  raw?: { data: string };
}

export interface ArtifactGC {
  strategy?: string;
  serviceAccountName?: string;
  forceFinalizerRemoval?: boolean;
  podMetadata?: { labels?: StringMap; annotations?: StringMap };
  podSpecPatch?: string;
}

export interface Artifact extends ArtifactLocation {
  name: string;
  path?: string;
  mode?: number;
  recurseMode?: boolean;
  from?: string;
  fromExpression?: string;
  subPath?: string;
  optional?: boolean;
  globalName?: string;
  archive?: { none?: JsonObject; tar?: { compressionLevel?: number }; zip?: JsonObject };
  artifactGC?: ArtifactGC;
  deleted?: boolean;
}

export interface ArtifactRepository {
  archiveLogs?: boolean;
  s3?: S3Location & { keyFormat?: string; keyPrefix?: string };
}

/** When an output is to be deleted: `OnWorkflowCompletion`, `OnWorkflowDeletion`, or anything else for never. */
export function collectionStrategyOf(artifact: Artifact, workflow: { artifactGC?: ArtifactGC }): string | undefined {
  return artifact.artifactGC?.strategy || workflow.artifactGC?.strategy;
}
