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

const BUCKET_FIELDS: Fields = {
  ...all(text, 'bucket endpoint region'),
  addressingStyle: ignored('this has no effect: buckets are addressed by host on AWS, and by path elsewhere', text),
  roleARN: unsupported('assuming a role for S3', text),
  ...all(bool, 'insecure useSDKCreds'),
  ...all(keySelector, 'accessKeySecret secretKeySecret sessionTokenSecret caSecret'),
  createBucketIfNotPresent: object({ objectLocking: bool }),
  encryptionOptions: unsupported('S3 encryption options; set default encryption on the bucket'),
};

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
    basicAuth: object(all(keySelector, 'usernameSecret passwordSecret')),
    ...all(unsupported('this kind of sign-in for HTTP artifacts'), 'clientCert oauth2'),
  }),
  saveStreamViaFile: bool,
});

const OTHER_STORES: Fields = {
  gcs: unsupported('GCS artifacts; GCS can be reached as s3'),
  azure: unsupported('Azure artifacts'),
  oss: unsupported('OSS artifacts; OSS can be reached as s3'),
  hdfs: unsupported('HDFS artifacts'),
  artifactory: unsupported('Artifactory artifacts; Artifactory can be reached as http'),
  plugin: unsupported('artifact plugins'),
};

export const LOCATION_FIELDS: Fields = {
  archiveLogs: bool,
  s3: object({ ...BUCKET_FIELDS, key: text }),
  git,
  http,
  raw: object({ data: required(text) }),
  ...OTHER_STORES,
};

export const artifactRepository: Shape = object({
  archiveLogs: bool,
  s3: object({ ...BUCKET_FIELDS, ...all(text, 'keyFormat keyPrefix') }),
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
