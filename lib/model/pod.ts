// The parts of Kubernetes' pod types that Headway reads. The rest passes through untouched.
import type { JsonObject } from './json';
import type { KeySelector, ObjectMeta, StringMap } from './objects';

export type IntOrString = number | string;

export interface EnvVar {
  name: string;
  value?: string;
  valueFrom?: {
    configMapKeyRef?: KeySelector;
    secretKeyRef?: KeySelector;
    fieldRef?: { fieldPath: string };
    resourceFieldRef?: JsonObject;
  };
}

export interface EnvFromSource {
  prefix?: string;
  configMapRef?: { name: string; optional?: boolean };
  secretRef?: { name: string; optional?: boolean };
}

export interface VolumeMount {
  name: string;
  mountPath: string;
  subPath?: string;
  readOnly?: boolean;
}

export interface KeyToPath {
  key: string;
  path: string;
  mode?: number;
}

export interface Volume {
  name: string;
  emptyDir?: JsonObject;
  hostPath?: { path: string; type?: string };
  persistentVolumeClaim?: { claimName: string; readOnly?: boolean };
  configMap?: { name: string; items?: readonly KeyToPath[]; optional?: boolean; defaultMode?: number };
  secret?: { secretName: string; items?: readonly KeyToPath[]; optional?: boolean; defaultMode?: number };
}

export interface VolumeClaimTemplate {
  metadata: ObjectMeta;
  spec?: JsonObject;
}

export interface Probe {
  exec?: { command: readonly string[] };
  httpGet?: {
    path?: string;
    port: IntOrString;
    host?: string;
    scheme?: string;
    httpHeaders?: readonly { name: string; value: string }[];
  };
  tcpSocket?: { port: IntOrString; host?: string };
  initialDelaySeconds?: number;
  periodSeconds?: number;
  timeoutSeconds?: number;
  successThreshold?: number;
  failureThreshold?: number;
}

export interface Resources {
  limits?: Readonly<Record<string, IntOrString>>;
  requests?: Readonly<Record<string, IntOrString>>;
}

export interface Container {
  name?: string;
  image?: string;
  imagePullPolicy?: string;
  command?: readonly string[];
  args?: readonly string[];
  workingDir?: string;
  env?: readonly EnvVar[];
  envFrom?: readonly EnvFromSource[];
  ports?: readonly { name?: string; containerPort: number }[];
  resources?: Resources;
  volumeMounts?: readonly VolumeMount[];
  readinessProbe?: Probe;
  lifecycle?: JsonObject;
  securityContext?: JsonObject;
}

/** Pod settings that both a workflow and a template can give; the template's win. */
export interface PodSettings {
  serviceAccountName?: string;
  automountServiceAccountToken?: boolean;
  executor?: { serviceAccountName?: string };
  nodeSelector?: StringMap;
  affinity?: JsonObject;
  tolerations?: readonly JsonObject[];
  schedulerName?: string;
  securityContext?: JsonObject;
  hostAliases?: readonly JsonObject[];
  podResources?: Resources;
  resourceClaims?: readonly JsonObject[];
  podSpecPatch?: string;
  volumes?: readonly Volume[];
}

/** Pod settings that only a workflow can give. */
export interface WorkflowPodSettings extends PodSettings {
  podMetadata?: { labels?: StringMap; annotations?: StringMap };
  podPriorityClassName?: string;
  imagePullSecrets?: readonly { name: string }[];
  hostNetwork?: boolean;
  dnsPolicy?: string;
  dnsConfig?: JsonObject;
  podDisruptionBudget?: JsonObject;
  podGC?: { strategy?: string; labelSelector?: JsonObject; deleteDelayDuration?: string };
  volumeClaimTemplates?: readonly VolumeClaimTemplate[];
  volumeClaimGC?: { strategy?: string };
}

/** Kubernetes' `terminationGracePeriodSeconds` for a pod that sets none. */
export const DEFAULT_GRACE_SECONDS = 30;
