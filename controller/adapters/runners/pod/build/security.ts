// The security contexts of the containers that run our own image.
import type { PodContainer, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { JsonObject } from '@/lib/model/json';
import { INIT, MAIN } from '../layout';
import { objectAt } from './settings';
import { INPUTS_VOLUME, MIRROR_DIR } from './transfers';

/** The user of our image. */
const HELPER_UID = 65532;

/** As confined as the step's own container, so that a policy which admits that admits ours, and as its named user. */
export function confinedLike(main: JsonObject = {}): JsonObject {
  const { runAsUser, runAsGroup, runAsNonRoot, seccompProfile, readOnlyRootFilesystem } = main;
  const drop = objectAt(main, 'capabilities')?.drop;
  return {
    runAsUser,
    runAsGroup,
    runAsNonRoot,
    seccompProfile,
    readOnlyRootFilesystem,
    allowPrivilegeEscalation: false,
    capabilities: drop && { drop },
  };
}

/** For a pod that runs nothing but our helper: Pod Security's `restricted`, unless the pod's own context differs. */
export function restricted(pod: JsonObject = {}): JsonObject {
  return {
    runAsNonRoot: pod.runAsUser === 0 || pod.runAsNonRoot === false ? undefined : true,
    seccompProfile: pod.seccompProfile ? undefined : { type: 'RuntimeDefault' },
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
  };
}

function settingOf({ securityContext }: PodContainer, pod: PodSpec, key: string): unknown {
  return securityContext?.[key] ?? pod.securityContext?.[key];
}

function lacksUser(container: PodContainer, pod: PodSpec, ourImage: string): boolean {
  const isNonRoot = container.image === ourImage && settingOf(container, pod, 'runAsNonRoot') === true;
  return isNonRoot && settingOf(container, pod, 'runAsUser') === undefined;
}

/** Whether a container of ours must not be root and has no uid. It would not start from an image that names no user. */
export function needsUser(pod: PodSpec, ourImage: string): boolean {
  return [...(pod.initContainers ?? []), ...pod.containers].some((each) => lacksUser(each, pod, ourImage));
}

export function withHelperUser(pod: PodSpec, ourImage: string): PodSpec {
  const named = (each: PodContainer): PodContainer =>
    lacksUser(each, pod, ourImage)
      ? { ...each, securityContext: { ...each.securityContext, runAsUser: HELPER_UID } }
      : each;
  return { ...pod, initContainers: pod.initContainers?.map(named), containers: pod.containers.map(named) };
}

/**
 * The pod with its inputs loaded by root, as in Argo, if it names no user and they could otherwise be of no use: a
 * volume may be closed to others, and a container that drops capabilities cannot take files over.
 */
export function withInputsLoadedAsRoot(pod: PodSpec): PodSpec | undefined {
  const [init, ...others] = pod.initContainers ?? [];
  if (init?.name !== INIT || !init.volumeMounts?.some(({ name }) => name === INPUTS_VOLUME)) return undefined;
  if (settingOf(init, pod, 'runAsUser') !== undefined || settingOf(init, pod, 'runAsNonRoot')) return undefined;
  const main = pod.containers.find(({ name }) => name === MAIN);
  const isOnVolume = init.volumeMounts.some(({ mountPath }) => mountPath.startsWith(MIRROR_DIR));
  if (!isOnVolume && !objectAt(main?.securityContext, 'capabilities')?.drop) return undefined;
  return {
    ...pod,
    initContainers: [{ ...init, securityContext: { ...init.securityContext, runAsUser: 0 } }, ...others],
  };
}
