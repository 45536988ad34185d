import { keeps, type Projection, parseProjection, project } from '@/lib/api/fields';
import { getOrInsert } from '@/lib/base/maps';
import type { Work } from '@/lib/base/work';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import type { Run } from '@/lib/model/run';
import { convertingToArgo } from '@/lib/model/to-argo';
import { LazyReply } from '../lazy-reply';

/** Weakly, so that the bytes go once their last reader has them, though the run stays. */
const replies = new WeakMap<Run, Map<string, WeakRef<LazyReply>>>();

export function wantsNodes(projection: Projection): boolean {
  return keeps(projection, ['status', 'nodes']);
}

function* projected(run: Run, projection: Projection): Work<Partial<ArgoWorkflow>> {
  return project(yield* convertingToArgo(run, { nodes: wantsNodes(projection) }), projection);
}

function shared(run: Run, variant: unknown, make: () => Work<unknown>): LazyReply {
  const variants = getOrInsert(replies, run, () => new Map());
  const key = JSON.stringify(variant);
  const known = variants.get(key)?.deref();
  if (known) return known;
  for (const [other, reply] of variants) if (!reply.deref()) variants.delete(other);
  const reply = new LazyReply(make);
  variants.set(key, new WeakRef(reply));
  return reply;
}

/** The run as a Workflow, with the fields that were asked for. */
export function workflowReply(run: Run, fields?: string): LazyReply {
  const projection = parseProjection(fields);
  return shared(run, projection, () => projected(run, projection));
}

export type WatchEventType = 'ADDED' | 'MODIFIED' | 'DELETED';

export function watchEvent(type: WatchEventType, run: Run, projection: Projection): LazyReply {
  return shared(run, [type, projection], function* () {
    return { type, object: yield* projected(run, projection) };
  });
}
