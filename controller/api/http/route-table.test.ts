import { expect, test } from 'vitest';
import { RouteTable } from './route-table';

const FOLDERS = [
  'api/[...unknown]',
  'api/events/[namespace]/[[...rest]]',
  'api/runs/[namespace]/[name]',
  'api/runs/[namespace]/actions',
  'api/runs/[namespace]',
  'api/runs',
  '(group)/files/[name]',
];
const echo = (folder) => ({ GET: async (_, { params }) => Response.json([folder, await params]) });
const modules = Object.fromEntries(FOLDERS.map((folder) => [folder, echo(folder)]));
const found = async (target, basePath = '') =>
  (await new RouteTable(modules, basePath).find('GET', target)?.(new Request('http://localhost/')))?.json();

test.each([
  ['/api/runs', 'api/runs', {}],
  ['/api/runs/?a=/b', 'api/runs', {}],
  ['/api/runs/ns', 'api/runs/[namespace]', { namespace: 'ns' }],
  ['/api/runs/ns/a%2Fb%20%C3%A9', 'api/runs/[namespace]/[name]', { namespace: 'ns', name: 'a/b é' }],
  ['/api/runs/ns/actions', 'api/runs/[namespace]/actions', { namespace: 'ns' }],
  ['/api/events/ns/', 'api/events/[namespace]/[[...rest]]', { namespace: 'ns' }],
  ['/api/events/ns/a/b', 'api/events/[namespace]/[[...rest]]', { namespace: 'ns', rest: ['a', 'b'] }],
  ['/api/runs/ns/a/b', 'api/[...unknown]', { unknown: ['runs', 'ns', 'a', 'b'] }],
  ['/files/x', '(group)/files/[name]', { name: 'x' }],
])('%s goes to %s', async (target, folder, params) => {
  expect(await found(target)).toEqual([folder, params]);
});

test.each(['/', '/api', '/workflows', '/api//runs', '/api/runs//', '/api/runs/%', '/api/runs/%2e%2e/x', '/api/a\\b'])(
  '%s is left to Next.js',
  async (target) => expect(await found(target)).toBeUndefined(),
);

test('a method that the route lacks is left to Next.js, not given to a wider route', () => {
  const table = new RouteTable({ ...modules, 'api/[...unknown]': { PUT: async () => new Response() } }, '');
  expect(table.find('PUT', '/api/runs')).toBeUndefined();
  expect(table.find('PUT', '/api/other')).toBeDefined();
});

test('routes are only under the base path', async () => {
  expect(await found('/base/api/runs', '/base')).toEqual(['api/runs', {}]);
  expect(await found('/api/runs', '/base')).toBeUndefined();
  expect(await found('/basement/api/runs', '/base')).toBeUndefined();
});
