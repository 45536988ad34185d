import type { Fields, Shape } from '../shape';
import {
  all,
  anything,
  bool,
  int,
  intOrText,
  listOf,
  mapOf,
  object,
  opaque,
  podOnly,
  required,
  text,
  textMap,
  texts,
} from './terms';

export const objectMeta: Shape = object({
  ...all(text, 'name generateName namespace uid resourceVersion selfLink creationTimestamp deletionTimestamp'),
  ...all(int, 'generation deletionGracePeriodSeconds'),
  ...all(textMap, 'labels annotations'),
  ...all(listOf(opaque), 'ownerReferences managedFields'),
  finalizers: texts,
});

export const keySelector: Shape = object({ name: text, key: required(text), optional: bool });
export const reference: Shape = object({ name: text });
const optionalReference = object({ name: text, optional: bool });

const resources = object({ ...all(mapOf({ kind: 'quantity' }), 'limits requests'), claims: listOf(opaque) });

const probe = object({
  exec: object({ command: texts }),
  httpGet: object({ ...all(text, 'host path scheme'), port: required(intOrText), httpHeaders: listOf(opaque) }),
  tcpSocket: object({ host: text, port: required(intOrText) }),
  grpc: podOnly(opaque),
  ...all(int, 'initialDelaySeconds periodSeconds timeoutSeconds terminationGracePeriodSeconds'),
  ...all(int, 'successThreshold failureThreshold'),
});

export const volumeMounts: Shape = listOf(
  object({
    ...all(required(text), 'name mountPath'),
    subPath: text,
    readOnly: bool,
    ...all(podOnly(text), 'subPathExpr mountPropagation recursiveReadOnly'),
  }),
);

const envVar = object({
  name: required(text),
  value: text,
  valueFrom: object({
    ...all(keySelector, 'configMapKeyRef secretKeyRef'),
    fieldRef: object({ apiVersion: text, fieldPath: required(text) }),
    resourceFieldRef: object({ containerName: text, resource: required(text), divisor: { kind: 'quantity' } }),
    fileKeyRef: podOnly(opaque),
  }),
});

export const CONTAINER_FIELDS: Fields = {
  ...all(text, 'name image imagePullPolicy workingDir'),
  ...all(texts, 'command args'),
  env: listOf(envVar),
  envFrom: listOf(object({ prefix: text, ...all(optionalReference, 'configMapRef secretRef') })),
  ports: listOf(object({ containerPort: required(int), hostPort: int, ...all(text, 'name hostIP protocol') })),
  resources,
  volumeMounts,
  readinessProbe: probe,
  ...all(podOnly(probe), 'livenessProbe startupProbe'),
  lifecycle: podOnly(opaque),
  securityContext: opaque,
  ...all(podOnly(listOf(opaque)), 'resizePolicy restartPolicyRules volumeDevices'),
  ...all(podOnly(text), 'restartPolicy terminationMessagePath terminationMessagePolicy'),
  ...all(bool, 'stdin stdinOnce tty'),
};

const projection: Fields = {
  items: listOf(object({ ...all(required(text), 'key path'), mode: int })),
  optional: bool,
  defaultMode: int,
};

function clusterVolume(shape: Shape): Shape {
  const reason = 'local mode has no such volume, so a step that mounts it ends in Error';
  return { ...shape, ignored: { where: 'local', reason } };
}

const volume = object({
  name: required(text),
  emptyDir: object({ medium: podOnly(text), sizeLimit: podOnly({ kind: 'quantity' }) }),
  ephemeral: opaque,
  persistentVolumeClaim: object({ claimName: required(text), readOnly: bool }),
  configMap: object({ name: text, ...projection }),
  secret: object({ secretName: text, ...projection }),
  hostPath: object({ path: required(text), type: text }),
  ...all(clusterVolume(opaque), 'awsElasticBlockStore azureDisk azureFile cephfs cinder csi downwardAPI fc flexVolume'),
  ...all(clusterVolume(opaque), 'flocker gcePersistentDisk gitRepo glusterfs image iscsi nfs photonPersistentDisk'),
  ...all(clusterVolume(opaque), 'portworxVolume projected quobyte rbd scaleIO storageos vsphereVolume'),
});

const toleration = object({ ...all(text, 'key operator value effect'), tolerationSeconds: int });

/** What both a workflow and a template can say about pods. */
export const POD_FIELDS: Fields = {
  volumes: listOf(volume),
  podSpecPatch: text,
  ...all(podOnly(text), 'serviceAccountName schedulerName'),
  automountServiceAccountToken: podOnly(bool),
  executor: podOnly(object({ serviceAccountName: text })),
  nodeSelector: podOnly(textMap),
  ...all(podOnly(opaque), 'affinity securityContext'),
  tolerations: podOnly(listOf(toleration)),
  ...all(podOnly(listOf(opaque)), 'hostAliases resourceClaims'),
  podResources: podOnly(resources),
};

export function manifestOf(fields: Fields): Shape {
  return object({ ...all(text, 'apiVersion kind'), metadata: required(objectMeta), status: anything, ...fields });
}

const immutable: Shape = { ...bool, ignored: { where: 'local', reason: 'local mode lets the object be replaced' } };

export const volumeClaim: Shape = manifestOf({ spec: opaque });
export const configMap: Shape = manifestOf({ ...all(textMap, 'data binaryData'), immutable });
export const secret: Shape = manifestOf({ ...all(textMap, 'data stringData'), immutable, type: text });
