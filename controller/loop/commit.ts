import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

/** A webhook or a proxy may call a write invalid for a while, so one refusal does not prove that it always will. */
const REFUSALS_BEFORE_GIVING_WAY = 8;

/**
 * Stores a change, or rejects so that the loop tries again: there is no way to drop one. A change that can never
 * be stored gives way to the first of `smaller` that can; those end the object in Error, with the store's reason.
 */
export async function commit<Change, Stored>(options: {
  change: Change;
  write(change: Change): Promise<Stored>;
  smaller(reason: string): Iterable<Change>;
  /** How many passes in a row have failed before this one. */
  failures: number;
}): Promise<{ stored: Stored; gaveWay: boolean }> {
  const isHopeless = (error: unknown): boolean =>
    hasCode(error, 'TooLarge') || (hasCode(error, 'Invalid') && options.failures >= REFUSALS_BEFORE_GIVING_WAY);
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
