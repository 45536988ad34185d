import { notFound } from '@/controller/adapters/store/rules';
import { type Action, TASK_ACTION } from '@/lib/flyte/task-action';
import type { Fault } from '@/lib/language/fault';
import { HeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { rightTo } from '../objects';

type Server = Pick<Context, 'config' | 'mode'>;

export function requireFlyte({ config }: Server): void {
  if (config.flyte?.enabled) return;
  throw new HeadwayError('Unsupported', 'Flyte TaskActions are off: put `flyte: {enabled: true}` in the config');
}

/** In attach mode, Flyte's own controller has them, and we only show them. */
function requireOwnFlyte(context: Server): void {
  requireFlyte(context);
  if (context.mode === 'attach') throw new HeadwayError('Unsupported', 'in attach mode, TaskActions are only shown');
}

/** Throws if this server takes no TaskActions at all. */
export async function taskActionFaults(server: Server, manifest: unknown): Promise<Fault[]> {
  requireOwnFlyte(server);
  // `headway run` has no other use for zod.
  return (await import('@/controller/reconcilers/flyte/schema')).schemaFaults(manifest);
}

export async function authorisedAction(
  context: Context,
  { namespace, name }: ObjectKey,
  verb: 'get' | 'update' | 'delete',
): Promise<Action> {
  if (verb === 'get') requireFlyte(context);
  else requireOwnFlyte(context);
  await authorise(context, rightTo(verb, TASK_ACTION, { namespace, name }));
  const action = await context.store.objects.get(TASK_ACTION, { namespace, name });
  if (!action) throw notFound(TASK_ACTION, { namespace, name });
  return action;
}
