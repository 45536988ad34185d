import { strategicMerge } from '@/lib/language/merge';
import { loadPatch } from '@/lib/language/yaml/embedded';
import { isRecord, messageOf } from '@/lib/model/json';
import type { Container, Volume } from '@/lib/model/pod';

/** A patch may name the containers that Argo adds to a pod. Here there are none to patch. */
const EXECUTOR_CONTAINERS = ['init', 'wait'];

type Named = Container & { readonly name: string };

export interface LocalPodSpec {
  readonly initContainers?: readonly Named[];
  readonly containers?: readonly Named[];
  readonly volumes?: readonly Volume[];
  readonly terminationGracePeriodSeconds?: number;
}

export function patchPodSpec(spec: LocalPodSpec, patches: readonly (string | undefined)[]): LocalPodSpec {
  const patched = patches.reduce(applyPatch, spec);
  const isTheSteps = ({ name, image }: Named): boolean => Boolean(image) || !EXECUTOR_CONTAINERS.includes(name);
  if (patched === spec) return spec;
  return {
    ...patched,
    initContainers: patched.initContainers?.filter(isTheSteps),
    containers: patched.containers?.filter(isTheSteps),
  };
}

function applyPatch(spec: LocalPodSpec, text: string | undefined): LocalPodSpec {
  if (!text?.trim()) return spec;
  try {
    const patch = loadPatch(text);
    if (!isRecord(patch)) throw new Error('it must be a map');
    const patched = strategicMerge(spec, patch);
    const { initContainers = [], containers = [], volumes = [], terminationGracePeriodSeconds: grace = 0 } = patched;
    const isNamed = (each: unknown): boolean => isRecord(each) && typeof each.name === 'string';
    if (![initContainers, containers, volumes].every((list) => Array.isArray(list) && list.every(isNamed))) {
      throw new Error('containers, initContainers and volumes must be lists of maps with names');
    }
    if (!Number.isInteger(grace) || grace < 0) throw new Error('terminationGracePeriodSeconds must be a whole number');
    return patched;
  } catch (cause) {
    throw new Error(`podSpecPatch cannot be applied: ${messageOf(cause)}`, { cause });
  }
}
