// A step's pod as its manifest describes it, before the shim is put in.
import type { PodContainer, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import { strategicMerge } from '@/lib/language/merge';
import { loadPatch } from '@/lib/language/yaml/embedded';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { Volume } from '@/lib/model/pod';
import { INIT, MAIN, type PodConfig, WAIT } from '../layout';
import { companion, mainContainers } from './containers';
import { executorContainer, HELPER_COMMAND } from './executor';
import { restricted } from './security';
import { avoiding, passedSettings } from './settings';

/** It has both `init` and `wait`, needed or not, because a `podSpecPatch` may name them. Throws Invalid. */
export function draftSpec(step: Step, config: PodConfig): PodSpec {
  const { template, workflow } = step;
  const mains = mainContainers(template, config);
  const main = mains.find(({ name }) => name === MAIN);
  const inits = (template.initContainers ?? []).map((container) => companion(container, main));
  const sidecars = (template.sidecars ?? []).map((container) => companion(container, main));
  const declared = [...inits, ...mains, ...sidecars];
  const reserved = declared.find(({ name }) => name === INIT || name === WAIT);
  if (reserved) throw new HeadwayError('Invalid', `a container cannot be named "${reserved.name}"`);

  const plain: PodSpec = {
    ...passedSettings(step),
    initContainers: [executorContainer(INIT, config), ...inits],
    containers: [...mains, ...sidecars, executorContainer(WAIT, config)],
    volumes: withMountedVolumes(template.volumes ?? [], declared, step),
  };
  const spec = [workflow.podSpecPatch, template.podSpecPatch].reduce(patched, plain);
  const all = [...(spec.initContainers ?? []), ...spec.containers];
  const volumes = withMountedVolumes(spec.volumes ?? [], all, step);
  const unknown = mountedNames(all).find((name) => !volumes.some((volume) => volume.name === name));
  if (unknown) throw new HeadwayError('Invalid', `volume '${unknown}' not found in workflow spec`);
  const containers = spec.containers.map((each) =>
    each.name === MAIN && each.command?.join() === HELPER_COMMAND.join()
      ? { ...each, securityContext: each.securityContext ?? restricted(spec.securityContext) }
      : each,
  );
  return { ...spec, containers, volumes, affinity: avoiding(spec.affinity, step.avoidHosts) };
}

export function claimNameOf(workflowName: string, templateName: string | undefined): string {
  return `${workflowName}-${templateName}`;
}

function mountedNames(containers: readonly PodContainer[]): string[] {
  return containers.flatMap(({ volumeMounts }) => volumeMounts ?? []).map(({ name }) => name);
}

/** A pod gets only those of the workflow's volumes that it mounts. */
function withMountedVolumes(own: readonly Volume[], containers: readonly PodContainer[], step: Step): Volume[] {
  const claims = (step.workflow.volumeClaimTemplates ?? []).map(({ metadata: { name = '' } }) => ({
    name,
    persistentVolumeClaim: { claimName: claimNameOf(step.attempt.run.name, name) },
  }));
  const wanted = new Set(mountedNames(containers));
  for (const { name } of own) wanted.delete(name);
  return [...own, ...[...(step.workflow.volumes ?? []), ...claims].filter(({ name }) => wanted.delete(name))];
}

export function patched(spec: PodSpec, text: string | undefined): PodSpec {
  if (!text?.trim()) return spec;
  try {
    const patch = loadPatch(text) ?? {};
    if (!isRecord(patch)) throw new Error('it must be a map');
    const result = strategicMerge(spec, patch);
    const lists = [result.containers, result.initContainers ?? [], result.volumes ?? []];
    if (lists.every((list) => Array.isArray(list) && list.every(isRecord))) return result;
    throw new Error('containers, initContainers and volumes must be lists of maps');
  } catch (cause) {
    throw new HeadwayError('Invalid', `podSpecPatch cannot be applied: ${messageOf(cause)}`, { cause });
  }
}
