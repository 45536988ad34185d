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
  roleARN?: string;
  addressingStyle?: '' | 'path' | 'virtual-hosted';
  createBucketIfNotPresent?: { objectLocking?: boolean };
  encryptionOptions?: {
    enableEncryption?: boolean;
    kmsKeyId?: string;
    kmsEncryptionContext?: string;
    serverSideCustomerKeySecret?: KeySelector;
  };
}

export interface GcsLocation {
  key?: string;
  bucket?: string;
  serviceAccountKeySecret?: KeySelector;
}

export interface AzureLocation {
  blob?: string;
  endpoint?: string;
  container?: string;
  accountKeySecret?: KeySelector;
  useSDKCreds?: boolean;
}

export interface OssLocation {
  key?: string;
  endpoint?: string;
  bucket?: string;
  accessKeySecret?: KeySelector;
  secretKeySecret?: KeySelector;
  securityToken?: string;
  useSDKCreds?: boolean;
  createBucketIfNotPresent?: boolean;
}

interface BasicAuth {
  usernameSecret?: KeySelector;
  passwordSecret?: KeySelector;
}

export interface ArtifactoryLocation extends BasicAuth {
  /** A whole URL, or a path on the host of `repoURL`. */
  url?: string;
  repoURL?: string;
}

export interface HttpAuth {
  basicAuth?: BasicAuth;
  clientCert?: { clientCertSecret?: KeySelector; clientKeySecret?: KeySelector };
  oauth2?: {
    clientIDSecret?: KeySelector;
    clientSecretSecret?: KeySelector;
    tokenURLSecret?: KeySelector;
    scopes?: readonly string[];
    endpointParams?: readonly { key: string; value?: string }[];
  };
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
  auth?: HttpAuth;
}

export interface ArtifactLocation {
  archiveLogs?: boolean;
  s3?: S3Location;
  gcs?: GcsLocation;
  azure?: AzureLocation;
  oss?: OssLocation;
  artifactory?: ArtifactoryLocation;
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
  gcs?: GcsLocation & { keyFormat?: string };
  azure?: AzureLocation & { blobNameFormat?: string };
  oss?: OssLocation & { keyFormat?: string };
  artifactory?: ArtifactoryLocation & { keyFormat?: string };
}

/** When an output is to be deleted: `OnWorkflowCompletion`, `OnWorkflowDeletion`, or anything else for never. */
export function collectionStrategyOf(artifact: Artifact, workflow: { artifactGC?: ArtifactGC }): string | undefined {
  return artifact.artifactGC?.strategy || workflow.artifactGC?.strategy;
}
