import type { Mode } from '@/controller/config/mode';
import type { Right } from '../auth/access';
import type { Caller, Context } from './context';

export interface Session {
  readonly caller: Caller;
  readonly mode: Mode;
}

export async function getSession({ mode }: Context, caller: Caller): Promise<Session> {
  return { caller, mode };
}

/** For showing only what will work; the verb itself checks again. */
export function mayI({ access }: Context, caller: Caller, right: Right): Promise<boolean> {
  return access.allows(caller, right);
}
