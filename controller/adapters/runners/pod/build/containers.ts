// The containers that a template declares, as Kubernetes takes them.

import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import { strategicMerge } from '@/lib/language/merge';
import type { VolumeMount } from '@/lib/model/pod';
import type { Template, UserContainer } from '@/lib/model/template';
import { MAIN, type PodConfig, SCRIPT_DIR } from '../layout';
import { executorContainer, HELPER_COMMAND } from './executor';

export const SCRIPT_PATH = `${SCRIPT_DIR}/script`;

export function mainNamesOf(template: Template): string[] {
  return template.containerSet?.containers.map(({ name }) => name) ?? [MAIN];
}

export function mainContainers(template: Template, config: PodConfig): PodContainer[] {
  const { mainContainer } = config;
  return declaredMains(template, config).map((container) =>
    mainContainer ? strategicMerge({ ...mainContainer, name: container.name }, container) : container,
  );
}

function declaredMains({ container, script, containerSet, resource }: Template, config: PodConfig): PodContainer[] {
  if (resource) return [{ ...executorContainer(MAIN, config), command: HELPER_COMMAND }];
  if (containerSet) {
    return containerSet.containers.map(({ dependencies: _, ...member }) => ({
      ...member,
      volumeMounts: joinMounts(member.volumeMounts, containerSet.volumeMounts),
    }));
  }
  if (!script) return [{ ...container, name: MAIN }];
  const { source, ...rest } = script;
  return [{ ...rest, name: MAIN, args: source ? [...(rest.args ?? []), SCRIPT_PATH] : rest.args }];
}

/** An init container or a sidecar. */
export function companion(container: UserContainer, main: PodContainer | undefined): PodContainer {
  const { mirrorVolumeMounts, name = '', ...rest } = container;
  return { ...rest, name, volumeMounts: joinMounts(rest.volumeMounts, mirrorVolumeMounts ? main?.volumeMounts : []) };
}

/** A container's own mount wins over another at the same path. */
export function joinMounts(own: readonly VolumeMount[] = [], more: readonly VolumeMount[] = []): VolumeMount[] {
  return [...own, ...more.filter(({ mountPath }) => !own.some((mount) => mount.mountPath === mountPath))];
}
