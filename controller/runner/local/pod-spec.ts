import { load } from 'js-yaml';
import type { Container, Volume } from '@/lib/model/pod';

type Named = Container & { readonly name: string };

export interface PodSpec {
  readonly initContainers?: readonly Named[];
  readonly containers?: readonly Named[];
  readonly volumes?: readonly Volume[];
  readonly terminationGracePeriodSeconds?: number;
}

export function patchPodSpec(spec: PodSpec, patches: readonly (string | undefined)[]): PodSpec {
  return patches.reduce((patched, text) => {
    const { terminationGracePeriodSeconds = patched.terminationGracePeriodSeconds } = (load(text ?? '') ??
      {}) as PodSpec;
    return { ...patched, terminationGracePeriodSeconds };
  }, spec);
}
