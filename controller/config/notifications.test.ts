import { expect, test } from 'vitest';
import { parseConfig } from './read';

const HOOK = 'name: a, webhook: {url: "https://example.com/hush"}';
const read = (receivers, mode = 'local') => parseConfig(`notifications: [${receivers}]`, 'config.yaml', mode);

test.each([
  [`{${HOOK}, events: [failure]}`, /events\[0\]: expected one of "stuck"/],
  [`{${HOOK}, match: "namspace:prod"}`, /match: There is no filter “namspace:”/],
  [`{${HOOK}, evnts: [failed]}`, /unknown key 'evnts'; did you mean 'events'/],
  [`{${HOOK}}, {${HOOK}}`, /each receiver needs a name of its own/],
  ['{name: a}', /give one of 'webhook', 'slack' and 'email'/],
  ['{name: a, slack: {url: "hooks.example.com/hush"}}', /^(?!.*hush).*expected an http or https URL/],
  ['{name: a, email: {host: h, from: a@b, to: "c@d\\nBcc: e@f"}}', /email.to: expected an email address/],
  ['{name: a, email: {host: h, from: a@b, to: c@d, username: ada}}', /one user name and one password/],
  ['{name: a, email: {host: h, tls: none, from: a@b, to: c@d, username: ada, password: p}}', /in the clear/],
])('%s stops the start', (receivers, message) => {
  expect(() => read(receivers)).toThrow(message);
});

test('on a cluster, links that would lead nowhere are warned of', () => {
  expect(read(`{${HOOK}}`).warnings).toEqual([]);
  expect(read(`{${HOOK}}`, 'cluster').warnings).toEqual([expect.stringContaining('server.publicUrl')]);
});
