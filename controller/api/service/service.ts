import { isHeadwayError } from '@/lib/model/errors';
import { type Credentials, tokenOf, unauthenticated } from '../auth/credentials';
import type { Caller, Context } from './context';
import * as verbs from './verbs';

/**
 * A verb authorises, validates and acts, and takes and gives plain data. One that streams takes an AbortSignal last
 * and resolves to an AsyncIterable, so that a refusal comes before the first byte of the reply.
 */
type Verb = (context: Context, caller: Caller, ...input: never[]) => Promise<unknown>;

type Bound<V> = V extends (context: Context, caller: Caller, ...input: infer I) => infer O ? (...input: I) => O : never;

/** Every verb, as one caller. */
export type Api = { readonly [Name in keyof typeof verbs]: Bound<(typeof verbs)[Name]> };

export interface Service {
  /** Rejects as Unauthenticated unless the credentials are good. */
  signIn(credentials: Credentials): Promise<Api>;
  /** Logs an error that is a bug of ours rather than the caller's. */
  report(error: unknown): void;
}

declare global {
  /** Next.js loads its own copy of every module, so routes can reach the one service only through a global. */
  var headwayService: Service | undefined;
}

function apiFor(context: Context, caller: Caller): Api {
  const bound = Object.entries<Verb>(verbs).map(([name, verb]) => [name, verb.bind(undefined, context, caller)]);
  return Object.fromEntries(bound);
}

export function createService(context: Context): Service {
  return {
    async signIn(credentials) {
      const token = tokenOf(credentials);
      const caller = await context.access.identify(token);
      if (!caller) throw unauthenticated(token);
      return apiFor(context, caller);
    },
    report(error) {
      if (!isHeadwayError(error)) context.log.error({ err: error }, 'a request failed');
    },
  };
}
