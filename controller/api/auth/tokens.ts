import { createHash, timingSafeEqual } from 'node:crypto';
import type { Access, Caller, Right } from './access';

export interface Tokens {
  readonly full?: string;
  readonly readOnly?: string;
}

const ADMIN: Caller = { name: 'admin', groups: [], source: 'token' };
const VIEWER: Caller = { name: 'viewer', groups: [], source: 'read-only-token' };
const ANONYMOUS: Caller = { name: 'anonymous', groups: [], source: 'open' };
const READ_VERBS: readonly Right['verb'][] = ['get', 'list', 'watch'];

/** The server's own tokens: one may do everything, the other may read all but Secrets. */
export function tokenAccess({ full, readOnly }: Tokens): Access {
  return {
    async identify(token) {
      if (!token) return undefined;
      if (full && sameSecret(token, full)) return ADMIN;
      return readOnly && sameSecret(token, readOnly) ? VIEWER : undefined;
    },
    async allows({ source }, { verb, resource }) {
      return (
        source === 'token' || (source === 'read-only-token' && READ_VERBS.includes(verb) && resource !== 'secrets')
      );
    },
  };
}

/** Whoever can reach the port may do everything. */
export const openAccess: Access = { identify: async () => ANONYMOUS, allows: async () => true };

/** Compares digests, so that timing leaks neither the secret nor its length. */
export function sameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
