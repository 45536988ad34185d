import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

/** A webhook, a proxy or a server that is starting may refuse for a while, so one refusal does not prove much. */
const REFUSALS_BEFORE_GIVING_WAY = 8;

/** The store has answered, and said no. An outage or a conflict says nothing of what it will take. */
export function isRefusal(error: unknown): boolean {
  return hasCode(error, 'Invalid', 'Forbidden');
}

export function isLasting(refusals: number): boolean {
  return refusals >= REFUSALS_BEFORE_GIVING_WAY;
}

/**
 * Stores a change, or rejects so that the loop tries again: there is no way to drop one. A change that can never
 * be stored gives way to the first of `smaller` that can; those end the object in Error, with the store's reason.
 */
export async function commit<Change, Stored>(options: {
  change: Change;
  write(change: Change): Promise<Stored>;
  smaller(reason: string): Iterable<Change>;
  /** How many passes have met a refusal since the last that got through. */
  refusals: number;
}): Promise<{ stored: Stored; gaveWay: boolean }> {
  const isHopeless = (error: unknown): boolean =>
    hasCode(error, 'TooLarge') || (hasCode(error, 'Invalid') && isLasting(options.refusals));
  try {
    return { stored: await options.write(options.change), gaveWay: false };
  } catch (error) {
    if (!isHopeless(error)) throw error;
    for (const change of options.smaller(messageOf(error))) {
      try {
        return { stored: await options.write(change), gaveWay: true };
      } catch (next) {
        if (!isHopeless(next)) throw next;
      }
    }
    throw error;
  }
}
