import { expect, test } from 'vitest';
import { proxyFor } from './proxy';

// These only choose a route; nothing is sent.
test.each([
  ['https://a.example', '', 'secure:1'],
  ['http://a.example', '', 'plain:2'],
  ['https://localhost', '', undefined],
  ['https://a.example', '*', undefined],
  ['https://b.a.example', 'x, A.example', undefined],
  ['https://ba.example', 'a.example', 'secure:1'],
  ['https://a.example', '.a.example', 'secure:1'],
  ['https://b.a.example', '.a.example', undefined],
  ['https://a.example', 'a.example:443', undefined],
  ['https://a.example:8443', 'a.example:443', 'secure:1'],
  ['https://10.1.2.3', '10.0.0.0/8', undefined],
  ['https://[fd00::1]', 'fd00::/8', undefined],
  ['https://[fd00::1]:8443', '[fd00::1]:8443', undefined],
])('%s, with NO_PROXY=%s, goes by %s', (url, NO_PROXY, host) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'secure:1', http_proxy: 'http://plain:2', NO_PROXY })?.host).toBe(host);
});

test('a proxy of another kind is refused, and its password is not repeated', () => {
  expect(() => proxyFor(new URL('https://a.example'), { HTTPS_PROXY: 'socks5://u:hunter2@p' })).toThrow(
    /^HTTPS_PROXY is not the http or https address of a proxy$/,
  );
});
