import { X509Certificate } from 'node:crypto';
import * as z from 'zod';
import { isLoopback } from '@/controller/base/loopback';
import { goDurationNs } from '@/lib/language/duration';
import type { Fault } from '@/lib/language/fault';
import { compileRegex } from '@/lib/language/regex';
import { messageOf } from '@/lib/model/json';
import { HTTP_URL } from './notifications';
import { SECRET_KEY } from './secret-key';

/** Argo cannot tell an empty string from an absent key, and its Helm chart writes some. */
function emptyAsAbsent<T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema);
}

function parsedBy(parse: (text: string) => unknown, problem?: string): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      parse(text);
    } catch (error) {
      context.addIssue(problem ?? messageOf(error));
    }
  });
}

const DURATION = z.string().refine((text) => goDurationNs(text) !== undefined, 'expected a duration such as 10h');
const CERTIFICATES = parsedBy((text) => new X509Certificate(text), 'expected certificates in PEM');

/** `usernameClaim`, `prefix` and `rbac.namespace` are Headway's own. */
export const SSO_SCHEMA = z.strictObject({
  issuer: HTTP_URL,
  issuerAlias: emptyAsAbsent(z.string().optional()),
  clientId: SECRET_KEY,
  clientSecret: SECRET_KEY,
  redirectUrl: emptyAsAbsent(HTTP_URL.optional()),
  scopes: z.array(z.string()).default(['email']),
  sessionExpiry: emptyAsAbsent(DURATION.optional()),
  customGroupClaimName: emptyAsAbsent(z.string().default('groups')),
  userInfoPath: emptyAsAbsent(z.string().optional()),
  filterGroupsRegex: z.array(parsedBy(compileRegex)).default([]),
  rootCA: emptyAsAbsent(CERTIFICATES.optional()),
  insecureSkipVerify: z.boolean().optional(),
  rbac: z.strictObject({ enabled: z.boolean().optional(), namespace: z.string().min(1).optional() }).optional(),
  usernameClaim: emptyAsAbsent(z.string().default('email')),
  prefix: z.string().default('oidc:'),
});

export type SsoSettings = z.infer<typeof SSO_SCHEMA>;

export function ssoWarnings(sso: SsoSettings | undefined): Fault[] {
  if (!sso) return [];
  const unchecked = 'whoever can come between Headway and the provider can sign in as anybody';
  const { protocol, hostname } = new URL(sso.issuer);
  const messages = {
    issuer: protocol === 'http:' && !isLoopback(hostname) && `without https, ${unchecked}`,
    insecureSkipVerify: sso.insecureSkipVerify && `${unchecked}; give rootCA instead`,
    rbac:
      sso.rbac &&
      !sso.rbac.enabled &&
      `with this off, Argo gives every user the server's own rights; here they have only what is bound to "${sso.prefix}NAME" or "${sso.prefix}GROUP"`,
  };
  return Object.entries(messages).flatMap(([key, message]) =>
    message ? [{ severity: 'warning', path: ['sso', key], message }] : [],
  );
}
