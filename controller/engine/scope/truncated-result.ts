// A result that is too long is replaced by a notice. Being text in the result's own field, the notice survives Argo's
// CRD, the memoization cache and a resubmit, and every client shows it.
import { MAX_RESULT_BYTES } from '@/controller/ports/runner';
import type { Outputs } from '@/lib/model/template';
import { NodeFault } from '../types';

/** Stored runs hold this text, so it must not change. */
const NOTICE = '[Headway did not keep this result, because it is too long. See the log of the step.]';

export class TruncatedResultError extends NodeFault {
  constructor(variable: string) {
    super(
      `${variable} cannot be read: the step printed more than the ${MAX_RESULT_BYTES / 1024} KiB that a result holds; ` +
        'write the data to a file, and pass it as an artifact or, up to 1 MiB, as an output parameter',
    );
  }
}

export function withBoundedResult(outputs: Outputs | undefined): Outputs | undefined {
  return Buffer.byteLength(outputs?.result ?? '') > MAX_RESULT_BYTES ? { ...outputs, result: NOTICE } : outputs;
}

export function isTruncated(outputs: Outputs | undefined): boolean {
  return outputs?.result === NOTICE;
}

export function readResult(variable: string, outputs: Outputs | undefined): string | undefined {
  if (isTruncated(outputs)) throw new TruncatedResultError(variable);
  return outputs?.result;
}
