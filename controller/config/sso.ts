import * as z from 'zod';
import { SECRET_KEY } from './secret-key';

const words = z.array(z.string());

/** `usernameClaim` and `prefix` are Headway's own. */
export const SSO_SCHEMA = z.strictObject({
  issuer: z.url(),
  clientId: SECRET_KEY,
  clientSecret: SECRET_KEY,
  redirectUrl: z.url(),
  scopes: words.default(['email']),
  sessionExpiry: z
    .string()
    .regex(/^(\d+[hms])+$/, 'expected a duration such as 10h')
    .default('10h'),
  customGroupClaimName: z.string().default('groups'),
  filterGroupsRegex: words.default([]),
  usernameClaim: z.string().default('email'),
  prefix: z.string().default('oidc:'),
});
