// What the controller asks of the helper that runs in a pod.
import type { Artifact } from '@/lib/model/artifact';
import type { KeySelector, OwnerReference } from '@/lib/model/objects';
import type { DataTemplate, Parameter, ResourceTemplate } from '@/lib/model/template';
import type { PluginTask } from '../../plugin/task';

export const JOB_VARIABLE = 'HEADWAY_JOB';

export interface Transfer {
  /** With its whole location. */
  readonly artifact: Artifact;
  /** Where it is, or is to be, in the helper's container. */
  readonly file: string;
  /** The folder above `file` that stands for the step's root: the step's links lead nowhere outside it. */
  readonly root: string;
  /** Where the shim puts a copy of an output, if only the step's user may read `file`. */
  readonly copy?: string;
  /** An output, as the run's status is to hold it. */
  readonly reported?: Artifact;
  /** For an output that artifactGC will delete: the uid of its run. */
  readonly receiptFor?: string;
}

interface ArtifactJob<Verb, Item> {
  readonly verb: Verb;
  readonly items: readonly Item[];
  /** The kubelet puts the value of the nth in the variable `secretVariable(n)`. */
  readonly secrets: readonly KeySelector[];
}

export interface ResourceJob {
  readonly verb: 'resource';
  readonly resource: ResourceTemplate;
  /** Holds the manifest, when that comes from an artifact. */
  readonly manifestFile?: string;
  readonly owner: OwnerReference;
  readonly outputs: readonly { readonly parameter: Parameter; readonly file: string }[];
}

export interface DataJob {
  readonly verb: 'data';
  /** Its source has its whole location. */
  readonly data: DataTemplate;
  readonly secrets: readonly KeySelector[];
}

export interface PluginJob {
  readonly verb: 'plugin';
  readonly task: PluginTask;
}

export type HelperJob =
  | DataJob
  | PluginJob
  | { readonly verb: 'makeTokens'; readonly files: readonly string[] }
  | ArtifactJob<'load' | 'save', Transfer>
  | (ArtifactJob<'delete', Artifact> & { readonly runUid: string })
  | ResourceJob;

export function secretVariable(index: number): string {
  return `HEADWAY_SECRET_${index}`;
}
