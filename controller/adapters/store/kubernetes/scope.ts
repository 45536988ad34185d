import { HeadwayError } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { ObjectMeta } from '@/lib/model/objects';

/** The part of a cluster that one installation looks after. */
export interface WatchScope {
  /** All namespaces when absent. */
  readonly namespace?: string;
  /** Without one, the objects that carry no instance id are ours. */
  readonly instanceId?: string;
}

export function instanceSelector({ instanceId }: WatchScope): string {
  return instanceId ? `${LABEL.instanceId}=${instanceId}` : `!${LABEL.instanceId}`;
}

export function isOfInstance({ instanceId }: WatchScope, { labels }: ObjectMeta): boolean {
  return labels?.[LABEL.instanceId] === (instanceId || undefined);
}

export function coversNamespace(scope: WatchScope, namespace: string | undefined): boolean {
  return !scope.namespace || !namespace || namespace === scope.namespace;
}

export function checkNamespace(scope: WatchScope, { namespace }: ObjectMeta): void {
  if (coversNamespace(scope, namespace)) return;
  throw new HeadwayError('Forbidden', `this installation looks after the namespace "${scope.namespace}" only`);
}

/** Objects created through this installation get its instance id. */
export function withInstanceLabel<M extends ObjectMeta>({ instanceId }: WatchScope, metadata: M): M {
  if (isOfInstance({ instanceId }, metadata)) return metadata;
  const { [LABEL.instanceId]: _, ...labels } = metadata.labels ?? {};
  return { ...metadata, labels: instanceId ? { ...labels, [LABEL.instanceId]: instanceId } : labels };
}
