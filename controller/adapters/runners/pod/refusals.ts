import { hasCode, isHeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { DetailedHold } from './assess/holds';

/** Thrown for a pod that cannot be created yet. */
export class Held extends Error {
  constructor(
    readonly kind: DetailedHold['kind'],
    detail: string,
  ) {
    super(detail);
  }
}

/** Kubernetes answers 403 to both temporary and permanent refusals, and only the message tells them apart. */
const PASSING_REFUSALS: readonly [RegExp, DetailedHold['kind']][] = [
  [/exceeded quota|status unknown for quota/, 'quota'],
  [/error looking up service account|no PriorityClass with name/, 'config'],
  [/cannot \w+ resource/, 'api'],
];

/** What to wait for after this fault; nothing if waiting will not help. */
export function holdAfter(error: unknown): DetailedHold | undefined {
  const detail = messageOf(error);
  if (error instanceof Held) return { kind: error.kind, detail };
  if (hasCode(error, 'Forbidden')) {
    const kind = PASSING_REFUSALS.find(([words]) => words.test(detail))?.[1];
    return kind && { kind, detail };
  }
  const isPassing = isHeadwayError(error) && !hasCode(error, 'Invalid', 'TooLarge', 'NotFound', 'Unsupported');
  return isPassing ? { kind: 'api', detail } : undefined;
}
