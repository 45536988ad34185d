import type { LockParty, LockState } from '@/lib/model/waits';
import type { Context } from '../context';
import { filterByListAccess } from './list-access';
import { valueFeed } from './value-feed';

/** Stands in for a party that the caller may not see, so that counts and queue positions stay correct. */
const HIDDEN_PARTY: LockParty = { namespace: '', workflow: '' };

export const locksFeed = valueFeed<readonly LockState[]>(async ({ context }, { changed, closeWith }) => {
  closeWith(context.insight.watch((event) => event.type === 'locks' && changed()));
  return () => visibleLocks(context);
});

export async function visibleLocks(context: Context): Promise<LockState[]> {
  const states = context.insight.locks();
  const places = states.flatMap(({ lock, holders, queue }) => [lock, ...holders, ...queue]);
  const seen = new Set<object>(await filterByListAccess(context, 'workflows', places, ({ namespace }) => namespace));
  const masked = (party: LockParty): LockParty => (seen.has(party) ? party : HIDDEN_PARTY);
  return states
    .filter(({ lock, holders, queue }) => [lock, ...holders, ...queue].some((place) => seen.has(place)))
    .map((state) => ({ ...state, holders: state.holders.map(masked), queue: state.queue.map(masked) }));
}
