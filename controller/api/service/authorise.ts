import { HeadwayError } from '@/lib/model/errors';
import type { Right } from '../auth/access';
import type { Caller, Context } from './context';

/** The first line of every verb. To filter rather than refuse, ask `context.access.allows`. */
export async function authorise({ access }: Pick<Context, 'access'>, caller: Caller, right: Right): Promise<void> {
  if (await access.allows(caller, right)) return;
  const place = right.namespace ? `in the namespace "${right.namespace}"` : 'across all namespaces';
  const reason = caller.source === 'read-only-token' ? ': this token is read-only' : '';
  throw new HeadwayError('Forbidden', `${caller.name} may not ${right.verb} ${right.resource} ${place}${reason}`);
}
