import { type ErrorCode, HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';

/** etcd's and gRPC's size limits reach us as plain server errors, and a field's has had two wordings. */
const TOO_LARGE =
  /request is too large|larger than max|entity too large|Too long: (may not be more than|must have at most) \d+ bytes/i;
/** A uid that is not the object's is a failed precondition in a PUT or a DELETE, but an invalid edit in a PATCH. */
const OTHER_UID = /metadata\.uid: Invalid value: .*field is immutable/;
/** An API server that has just started answers 403 until its admission plugins have filled their caches. */
const NOT_READY = 'not yet ready to handle request';
const MAX_QUOTED_BODY_LENGTH = 300;

/** An error response from the API server, with its HTTP status and `reason`. */
export class KubeError extends HeadwayError {
  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
  ) {
    super(codeOf(status, reason, message), message);
  }
}

function codeOf(status: number, reason: string, message: string): ErrorCode {
  if (status === 413 || TOO_LARGE.test(message)) return 'TooLarge';
  if (status === 422 && OTHER_UID.test(message)) return 'Conflict';
  switch (status) {
    case 400:
    case 422:
      return 'Invalid';
    case 401:
      return 'Unauthenticated';
    case 403:
      return message.endsWith(NOT_READY) ? 'Unavailable' : 'Forbidden';
    case 404:
      return 'NotFound';
    case 405:
    case 406:
    case 415:
      return 'Unsupported';
    case 409:
      return reason === 'AlreadyExists' ? 'AlreadyExists' : 'Conflict';
    default:
      return 'Unavailable';
  }
}

/** From a Status object, or from whatever a proxy on the way answered instead. */
export function toKubeError(status: number, body: unknown): KubeError {
  if (isRecord(body) && typeof body.message === 'string') {
    return new KubeError(status, typeof body.reason === 'string' ? body.reason : '', body.message);
  }
  const text = typeof body === 'string' ? body.trim().slice(0, MAX_QUOTED_BODY_LENGTH) : '';
  return new KubeError(status, '', `the Kubernetes API answered ${status}${text && `: ${text}`}`);
}

export function hasStatus(error: unknown, status: number): error is KubeError {
  return error instanceof KubeError && error.status === status;
}
