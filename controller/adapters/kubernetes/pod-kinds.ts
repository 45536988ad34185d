// The parts of Kubernetes' objects that the pod runner reads or writes. The rest passes through untouched.
import type { JsonObject } from '@/lib/model/json';
import { ARGO_API_VERSION, defineKind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, ObjectMeta } from '@/lib/model/objects';
import type { Container, PodSettings, Resources, Volume, WorkflowPodSettings } from '@/lib/model/pod';
import type { Outputs } from '@/lib/model/template';

export interface PodContainer extends Container {
  name: string;
  terminationMessagePath?: string;
  restartPolicy?: string;
}

export interface PodVolume extends Volume {
  image?: { reference: string; pullPolicy?: string };
  projected?: JsonObject;
}

/** These have the same name and type in a workflow's spec and in a pod's. */
type SharedPodFields = Omit<PodSettings, 'executor' | 'podResources' | 'podSpecPatch' | 'volumes'> &
  Pick<WorkflowPodSettings, 'imagePullSecrets' | 'hostNetwork' | 'dnsPolicy' | 'dnsConfig'>;

export interface PodSpec extends SharedPodFields {
  containers: readonly PodContainer[];
  initContainers?: readonly PodContainer[];
  volumes?: readonly PodVolume[];
  restartPolicy?: string;
  activeDeadlineSeconds?: number;
  terminationGracePeriodSeconds?: number;
  nodeName?: string;
  priorityClassName?: string;
  resources?: Resources;
}

export interface Explained {
  reason?: string;
  message?: string;
}

export interface ContainerStatus {
  name: string;
  ready?: boolean;
  restartCount?: number;
  state?: {
    waiting?: Explained;
    running?: { startedAt?: string };
    terminated?: Explained & { exitCode: number; startedAt?: string; finishedAt?: string };
  };
}

export interface PodStatus extends Explained {
  phase?: 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
  podIP?: string;
  conditions?: readonly (Explained & { type: string; status: string })[];
  initContainerStatuses?: readonly ContainerStatus[];
  containerStatuses?: readonly ContainerStatus[];
}

export interface Pod extends KubeObject {
  metadata: ObjectMeta;
  spec: PodSpec;
  status?: PodStatus;
}

export interface TaskResult extends KubeObject {
  message?: string;
  progress?: string;
  outputs?: Outputs | null;
}

export interface ServiceAccount extends KubeObject {
  secrets?: readonly { name: string }[];
  imagePullSecrets?: readonly { name: string }[];
}

export interface PodEvent extends KubeObject, Explained {
  type?: string;
  involvedObject?: { uid?: string };
}

export interface Specified extends KubeObject {
  spec?: JsonObject;
}

export interface CollectionJob extends KubeObject {
  metadata: ObjectMeta & ObjectKey;
  spec: {
    suspend?: boolean;
    backoffLimit: number;
    ttlSecondsAfterFinished: number;
    template: { metadata?: ObjectMeta; spec: PodSpec };
  };
}

export const POD = defineKind<Pod>('v1', 'Pod');
export const POD_EVENT = defineKind<PodEvent>('v1', 'Event');
export const SERVICE_ACCOUNT = defineKind<ServiceAccount>('v1', 'ServiceAccount');
export const VOLUME_CLAIM = defineKind<Specified>('v1', 'PersistentVolumeClaim');
export const DISRUPTION_BUDGET = defineKind<Specified>('policy/v1', 'PodDisruptionBudget');
export const COLLECTION_JOB = defineKind<CollectionJob>('batch/v1', 'Job');
export const TASK_RESULT = defineKind<TaskResult>(ARGO_API_VERSION, 'WorkflowTaskResult');

export function containerNamesOf({ spec }: Pod): string[] {
  return [...spec.containers, ...(spec.initContainers ?? [])].map(({ name }) => name);
}
