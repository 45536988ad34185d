import * as z from 'zod';
import { isLoopback } from '@/controller/base/loopback';
import { CONCERN_KINDS } from '@/lib/attention/concern';
import { parseQuery } from '@/lib/query/parse';
import { SECRET_KEY } from './secret-key';

export const ATTENTION_SCHEMA = z.strictObject({ quietAfterSeconds: z.int().positive().optional() });

function countGiven(...values: readonly unknown[]): number {
  return values.filter((value) => value !== undefined).length;
}

export const HTTP_URL = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

const ENDPOINT = z
  .strictObject({ url: HTTP_URL.optional(), urlSecret: SECRET_KEY.optional() })
  .refine(({ url, urlSecret }) => countGiven(url, urlSecret) === 1, "give either 'url' or 'urlSecret'");

const ADDRESS = z.string().regex(/^[^\r\n]+@[^\r\n]+$/, 'expected an email address');

const MAIL_TLS = z.enum(['implicit', 'starttls', 'none']);

const EMAIL = z
  .strictObject({
    host: z.string().min(1),
    port: z.int().min(1).max(65_535).default(587),
    tls: MAIL_TLS.optional(),
    from: ADDRESS,
    to: z.union([ADDRESS, z.array(ADDRESS).min(1)], 'expected an email address, or a list of them').optional(),
    toSecret: SECRET_KEY.optional(),
    username: z.string().optional(),
    usernameSecret: SECRET_KEY.optional(),
    password: z.string().optional(),
    passwordSecret: SECRET_KEY.optional(),
  })
  .refine(({ to, toSecret }) => countGiven(to, toSecret) === 1, "give either 'to' or 'toSecret'")
  .refine(({ username, usernameSecret, password, passwordSecret }) => {
    const names = countGiven(username, usernameSecret);
    return names <= 1 && names === countGiven(password, passwordSecret);
  }, 'to sign in, give one user name and one password, each as text or as a Secret')
  .refine(
    ({ host, tls, password, passwordSecret }) =>
      tls !== 'none' || isLoopback(host) || countGiven(password, passwordSecret) === 0,
    "with 'tls: none', the password would cross the network in the clear",
  );

const QUERY = z.string().superRefine((query, context) => {
  for (const message of parseQuery(query, 0).problems) context.addIssue({ code: 'custom', message });
});

const RECEIVER = z
  .strictObject({
    name: z.string().regex(/^[\w.-]{1,63}$/, 'a name has up to 63 letters, digits, "-", "_" and "."'),
    events: z
      .array(z.enum(CONCERN_KINDS))
      .min(1)
      .default([...CONCERN_KINDS]),
    match: QUERY.optional(),
    webhook: ENDPOINT.optional(),
    slack: ENDPOINT.optional(),
    email: EMAIL.optional(),
  })
  .refine(
    ({ webhook, slack, email }) => countGiven(webhook, slack, email) === 1,
    "give one of 'webhook', 'slack' and 'email'",
  );

export const NOTIFICATIONS_SCHEMA = z
  .array(RECEIVER)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'each receiver needs a name of its own');

export type Receiver = z.infer<typeof RECEIVER>;
export type Endpoint = z.infer<typeof ENDPOINT>;
export type MailTls = z.infer<typeof MAIL_TLS>;
