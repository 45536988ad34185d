import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

/** A webhook, a proxy or a server that is starting may refuse for a while, so one refusal does not prove much. */
const MAX_REJECTIONS = 8;

/** The store has answered, and said no. An outage or a conflict says nothing of what it will take. */
export function isRejection(error: unknown): boolean {
  return hasCode(error, 'Invalid', 'Forbidden');
}

export function isPersistent(rejections: number): boolean {
  return rejections >= MAX_REJECTIONS;
}

/**
 * Stores a change, or rejects so that the loop tries again: there is no way to drop one. A change that can never
 * be stored gives way to the first of `fallbacks` that can; those end the object in Error, with the store's reason.
 */
export async function commit<Change, Stored>(options: {
  change: Change;
  write(change: Change): Promise<Stored>;
  fallbacks(reason: string): Iterable<Change>;
  /** How many passes have met a refusal since the last that got through. */
  rejections: number;
}): Promise<{ stored: Stored; usedFallback: boolean }> {
  const isPermanent = (error: unknown): boolean =>
    hasCode(error, 'TooLarge') || (hasCode(error, 'Invalid') && isPersistent(options.rejections));
  try {
    return { stored: await options.write(options.change), usedFallback: false };
  } catch (error) {
    if (!isPermanent(error)) throw error;
    for (const change of options.fallbacks(messageOf(error))) {
      try {
        return { stored: await options.write(change), usedFallback: true };
      } catch (next) {
        if (!isPermanent(next)) throw next;
      }
    }
    throw error;
  }
}
