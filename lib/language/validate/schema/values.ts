// Parameters and artifacts.
import type { Fields, Shape } from '../shape';
import { keySelector } from './kubernetes';
import {
  all,
  anything,
  bool,
  ignored,
  int,
  listOf,
  object,
  oneOf,
  podOnly,
  required,
  text,
  textMap,
  texts,
  unsupported,
} from './terms';

export const podMetadata: Shape = object(all(textMap, 'labels annotations'));

const parameter = object({
  name: required(text),
  ...all(anything, 'value default'),
  ...all(text, 'globalName description'),
  enum: listOf(anything),
  valueFrom: object({
    ...all(text, 'path parameter expression jsonPath jqFilter event'),
    default: anything,
    configMapKeyRef: keySelector,
    supplied: object({}),
  }),
});

const S3_FIELDS: Fields = {
  ...all(text, 'bucket endpoint region roleARN'),
  addressingStyle: oneOf('path', 'virtual-hosted'),
  ...all(bool, 'insecure useSDKCreds'),
  ...all(keySelector, 'accessKeySecret secretKeySecret sessionTokenSecret caSecret'),
  createBucketIfNotPresent: object({ objectLocking: bool }),
  encryptionOptions: object({
    enableEncryption: bool,
    ...all(text, 'kmsKeyId kmsEncryptionContext'),
    serverSideCustomerKeySecret: keySelector,
  }),
};
const GCS_FIELDS: Fields = { bucket: text, serviceAccountKeySecret: keySelector };
const AZURE_FIELDS: Fields = { ...all(text, 'endpoint container'), accountKeySecret: keySelector, useSDKCreds: bool };
const OSS_FIELDS: Fields = {
  ...all(text, 'endpoint bucket securityToken'),
  ...all(keySelector, 'accessKeySecret secretKeySecret'),
  ...all(bool, 'createBucketIfNotPresent useSDKCreds'),
  lifecycleRule: ignored(
    "this has no effect, since it would replace all of the bucket's rules; set the rule on the bucket",
    object(all(int, 'markInfrequentAccessAfterDays markDeletionAfterDays')),
  ),
};
const LOGIN_FIELDS: Fields = all(keySelector, 'usernameSecret passwordSecret');

const git = object({
  repo: required(text),
  ...all(text, 'revision branch'),
  depth: int,
  fetch: texts,
  ...all(bool, 'singleBranch disableSubmodules insecureIgnoreHostKey insecureSkipTLS'),
  ...all(keySelector, 'usernameSecret passwordSecret sshPrivateKeySecret'),
});

const http = object({
  url: required(text),
  headers: listOf(object(all(required(text), 'name value'))),
  auth: object({
    basicAuth: object(LOGIN_FIELDS),
    clientCert: object(all(keySelector, 'clientCertSecret clientKeySecret')),
    oauth2: object({
      ...all(keySelector, 'clientIDSecret clientSecretSecret tokenURLSecret'),
      scopes: texts,
      endpointParams: listOf(object({ key: required(text), value: text })),
    }),
  }),
  saveStreamViaFile: bool,
});

const OTHER_STORES: Fields = {
  hdfs: unsupported('HDFS artifacts'),
  plugin: unsupported('artifact plugins'),
};

export const LOCATION_FIELDS: Fields = {
  archiveLogs: bool,
  s3: object({ ...S3_FIELDS, key: text }),
  gcs: object({ ...GCS_FIELDS, key: text }),
  azure: object({ ...AZURE_FIELDS, blob: text }),
  oss: object({ ...OSS_FIELDS, key: text }),
  artifactory: object({ ...LOGIN_FIELDS, url: text }),
  git,
  http,
  raw: object({ data: required(text) }),
  ...OTHER_STORES,
};

export const artifactRepository: Shape = object({
  archiveLogs: bool,
  s3: object({ ...S3_FIELDS, ...all(text, 'keyFormat keyPrefix') }),
  gcs: object({ ...GCS_FIELDS, keyFormat: text }),
  azure: object({ ...AZURE_FIELDS, blobNameFormat: text }),
  oss: object({ ...OSS_FIELDS, keyFormat: text }),
  artifactory: object({ ...LOGIN_FIELDS, ...all(text, 'repoURL keyFormat') }),
  ...OTHER_STORES,
});

export const ARTIFACT_GC_FIELDS: Fields = {
  strategy: oneOf('OnWorkflowCompletion', 'OnWorkflowDeletion', 'Never'),
  serviceAccountName: podOnly(text),
  podMetadata: podOnly(podMetadata),
};

export const artifact: Shape = object({
  ...LOCATION_FIELDS,
  name: required(text),
  ...all(text, 'path from fromExpression subPath globalName'),
  ...all(bool, 'optional recurseMode deleted'),
  mode: int,
  archive: object({ none: object({}), zip: object({}), tar: object({ compressionLevel: int }) }),
  artifactGC: object(ARTIFACT_GC_FIELDS),
});

export const ARGUMENT_FIELDS: Fields = { parameters: listOf(parameter), artifacts: listOf(artifact) };
export const argumentLists: Shape = object(ARGUMENT_FIELDS);
