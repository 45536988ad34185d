import { HeadwayError } from '@/lib/model/errors';
import type { Right } from '../auth/access';
import type { Context } from './context';

export function allows({ access, caller }: Context, right: Right): Promise<boolean> {
  return access.allows(caller, right);
}

/** The first line of every verb. To filter rather than refuse, ask `allows`. */
export async function authorise(context: Context, right: Right): Promise<void> {
  if (await allows(context, right)) return;
  const { caller } = context;
  const place = right.namespace ? `in the namespace "${right.namespace}"` : 'across all namespaces';
  const reason = caller.source === 'read-only-token' ? ': this token is read-only' : '';
  throw new HeadwayError('Forbidden', `${caller.name} may not ${right.verb} ${right.resource} ${place}${reason}`);
}
