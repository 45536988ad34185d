import { expect, test } from 'vitest';
import { checkHost, checkOrigin } from './origin';
import { safeRedirectPath } from './replies';

const LOCAL = { host: '127.0.0.1' };
const passes = (check) => {
  try {
    check();
    return true;
  } catch (error) {
    expect(error.code).toBe('Forbidden');
    return false;
  }
};

test.each([
  ['localhost:2746', LOCAL, true],
  ['127.0.0.1', LOCAL, true],
  ['[::1]:2746', LOCAL, true],
  ['rebound.example:2746', LOCAL, false],
  ['127.0.0.1.example', LOCAL, false],
  ['localhost.example', LOCAL, false],
  ['', LOCAL, false],
  ['ci.example', { ...LOCAL, allowedHosts: ['CI.example'] }, true],
  ['any.example', { host: '0.0.0.0' }, true],
  ['any.example', { host: '0.0.0.0', allowedHosts: ['ci.example'] }, false],
])('Host "%s" under %j: %s', (host, rules, allowed) => {
  expect(passes(() => checkHost({ host }, rules))).toBe(allowed);
});

test.each([
  ['POST', {}, true],
  ['POST', { origin: 'http://localhost:2746' }, true],
  ['POST', { origin: 'http://localhost:3000' }, false],
  ['POST', { origin: 'null' }, false],
  ['POST', { origin: 'https://ci.example', 'x-forwarded-host': 'ci.example' }, true],
  ['POST', { 'sec-fetch-site': 'same-origin' }, true],
  ['POST', { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'document' }, false],
  ['GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, true],
  ['GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'iframe' }, false],
  ['GET', { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' }, false],
])('%s with %j: %s', (method, headers, allowed) => {
  expect(passes(() => checkOrigin(method, { host: 'localhost:2746', ...headers }, LOCAL))).toBe(allowed);
});

test.each([
  ['/workflows/a/b?view=tree&token=T', '/workflows/a/b?view=tree'],
  ['//other.example/x', '/'],
  ['/\\other.example', '/'],
  ['/.//other.example', '/'],
  ['https://other.example/', '/'],
  ['javascript:1', '/'],
  [null, '/'],
])('after signing in, %s leads to %s', (wanted, page) => {
  expect(safeRedirectPath(wanted)).toBe(page);
});
