import { createHash } from 'node:crypto';

/** SHA-256, cut to `length` characters if that is given. */
export function sha256(data: string | Buffer, length?: number, encoding: 'hex' | 'base64url' = 'hex'): string {
  return createHash('sha256').update(data).digest(encoding).slice(0, length);
}
