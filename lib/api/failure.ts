import { type ErrorCode, isHeadwayError } from '../model/errors';

/** The body of every failed request, as Argo writes it. `code` is gRPC's. */
export interface FailureBody {
  readonly code: number;
  readonly message: string;
}

export interface Failure {
  readonly status: number;
  readonly body: FailureBody;
}

const CODES: Readonly<Record<ErrorCode, readonly [status: number, grpcCode: number]>> = {
  Invalid: [400, 3],
  Unauthenticated: [401, 16],
  Forbidden: [403, 7],
  NotFound: [404, 5],
  AlreadyExists: [409, 6],
  Conflict: [409, 10],
  TooLarge: [413, 8],
  TooManyRequests: [429, 8],
  Unsupported: [501, 12],
  Unavailable: [503, 14],
};

/** An unexpected error's message may hold a secret, so it goes only to the server's log. */
export function failureOf(error: unknown): Failure {
  if (!isHeadwayError(error)) {
    return { status: 500, body: { code: 13, message: "internal error; see the server's log" } };
  }
  const [status, code] = CODES[error.code];
  return { status, body: { code, message: error.message } };
}
