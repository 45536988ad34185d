import type { Kind } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import type { KubectlFlags } from './flags';

export const ACTIONS = ['get', 'create', 'apply', 'replace', 'patch', 'delete'] as const;
export type ResourceAction = (typeof ACTIONS)[number];

export interface Target {
  readonly kind: Kind;
  /** What the manifest says of it; from flags, only its name. */
  readonly object: KubeObject;
}

export interface Order extends Target {
  readonly flags: KubectlFlags['values'];
  readonly mergeStrategy: string;
  /** When the flags name the object, the manifest is the patch. */
  readonly patch?: unknown;
}

/** Where a resource template's objects live: a cluster, or the local store. Failures are `HeadwayError`s. */
export interface ResourceApi {
  /** For objects that name none. */
  readonly namespace: string;
  kindOfManifest(apiVersion: string, kind: string): Promise<Kind>;
  /** As kubectl takes a type: `workflows`, `workflow`, `wf` or `Workflow`, alone or before its group. */
  kindOfType(type: string): Promise<Kind>;
  list(
    kind: Kind,
    filter: { namespace?: string; labelSelector?: string; fieldSelector?: string },
  ): Promise<readonly KubeObject[]>;
  /** Gives the object as it then is, or nothing if there is none. */
  perform(action: ResourceAction, order: Order): Promise<KubeObject | undefined>;
}
