export type ErrorCode =
  | 'Invalid'
  | 'NotFound'
  | 'AlreadyExists'
  /** The object changed since it was read. */
  | 'Conflict'
  /** The store will never take an object of this size. */
  | 'TooLarge'
  | 'Forbidden'
  | 'Unauthenticated'
  | 'TooManyRequests'
  | 'Unsupported'
  /** Transient: the same call may succeed later. */
  | 'Unavailable';

/** An expected failure. Test it with `hasCode`: routes load their own copy of this class, so `instanceof` fails there. */
export class HeadwayError extends Error {
  override readonly name = 'HeadwayError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isHeadwayError(error: unknown): error is HeadwayError {
  return error instanceof Error && error.name === 'HeadwayError';
}

export function hasCode(error: unknown, ...codes: readonly ErrorCode[]): error is HeadwayError {
  return isHeadwayError(error) && codes.includes(error.code);
}

/** For `.catch`: an error with one of these codes gives `undefined`, and any other is rethrown. */
export function ignoreCodes(...codes: readonly ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}
