import * as z from 'zod';
import { HeadwayError } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import { authorise } from './authorise';
import type { Context } from './context';

export const KEY_SCHEMA = z.object({ namespace: z.string(), name: z.string().min(1) });
export const RUN_KEY_SCHEMA = KEY_SCHEMA.extend({ uid: z.string().min(1).optional() });
export const NODE_SCHEMA = z.object({
  nodeId: z.string().min(1),
  epoch: z.coerce.number().int().nonnegative().optional(),
});

/** The run that its page shows: also one whose object is gone, and which only the history holds. */
export async function getVisibleRun(context: Context, { namespace, name, uid }: RunKey): Promise<Run> {
  await authorise(context, { verb: 'get', resource: 'workflows', namespace, name });
  const run = await context.allRuns.get({ namespace, name, uid });
  if (!run) throw new HeadwayError('NotFound', `there is no run "${name}" in the namespace "${namespace}"`);
  return run;
}

/** Also one that a retry took out of the run. */
export async function findNode(
  { allRuns }: Context,
  run: Run,
  { nodeId, epoch }: z.infer<typeof NODE_SCHEMA>,
): Promise<RunNode> {
  const isMeant = (node: RunNode): boolean => node.id === nodeId && (epoch ?? node.epoch) === node.epoch;
  const node = run.nodes.pick([nodeId]).find(isMeant) ?? (await allRuns.retiredNodes(run.metadata)).findLast(isMeant);
  if (!node) throw new HeadwayError('NotFound', `the run has no node "${nodeId}"`);
  return node;
}
