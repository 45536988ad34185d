import type { RetryOptions } from '@/controller/engine/actions';
import { HeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { Right } from '../auth/access';
import { authorise } from './authorise';
import type { Context } from './context';

/** The run, if the caller may do this to it; otherwise Forbidden or NotFound. */
export async function authorisedRun(
  context: Context,
  { namespace, name }: ObjectKey,
  verb: Right['verb'] = 'get',
): Promise<Run> {
  await authorise(context, { verb, resource: 'workflows', namespace, name });
  const run = await context.store.runs.get({ namespace, name });
  if (!run) throw new HeadwayError('NotFound', `workflows.argoproj.io "${name}" not found`);
  return run;
}

/** What a retry must leave undone because of the controller that will carry it out. */
export function retryLimits({ mode }: Context): Pick<RetryOptions, 'leavesDaemons'> {
  return { leavesDaemons: mode === 'attach' };
}
