import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

/**
 * A webhook, a proxy or a starting server may reject writes for a while, so one rejection is not taken as permanent.
 */
const MAX_REJECTIONS = 8;

/** The store rejected the content. An outage or a conflict does not show that the content is unacceptable. */
export function isRejection(error: unknown): boolean {
  return hasCode(error, 'Invalid', 'Forbidden');
}

export function isPersistent(rejections: number): boolean {
  return rejections >= MAX_REJECTIONS;
}

/**
 * Stores a change, or rejects so that the loop retries: a change is never dropped. If it can never be stored, the first
 * of `fallbacks` that can is stored instead; those end the object in Error, with the store's reason.
 */
export async function commit<Change, Stored>(options: {
  change: Change;
  write(change: Change): Promise<Stored>;
  fallbacks(reason: string): Iterable<Change>;
  /** Rejected passes since the last successful one. */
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
