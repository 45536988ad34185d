import { expect, test } from 'vitest';
import { ARGO_ROUTES } from '../routes/argo';
import { createRouter } from '../routes/router';
import { restRequest } from './rest-request';
import { METHODS } from './schema';

const requestFor = (name, message) =>
  restRequest(
    METHODS.find((each) => each.name.endsWith(`/${name}`)),
    message,
    {},
  );
const targetOf = (name, message) => requestFor(name, message).url.replace(/^.*?\/api\/v1/, '');

test("every method has a route, and every one of Argo's routes a method", () => {
  const { router } = createRouter({}, {});
  const full = { namespace: 'a', name: 'b', uid: 'c', key: 'd', podName: 'e', discriminator: 'f' };
  const routeOf = (method, message) => {
    const { pathname } = new URL(restRequest(method, message, {}).url);
    const route = router.match(method.httpMethod, pathname)[0][0]?.[0][1];
    return route ? `${route.method} ${route.path}` : `none for ${method.name}`;
  };
  const reached = METHODS.flatMap((method) => [routeOf(method, full), routeOf(method, { ...full, discriminator: '' })]);
  expect(new Set(reached)).toEqual(new Set(ARGO_ROUTES.map(({ method, path }) => `${method} ${path}`)));
});

test('fields go into the path, the query or the body', async () => {
  expect(targetOf('ListWorkflows', { listOptions: { labelSelector: 'a=b', limit: 2 } })).toBe(
    '/workflows?listOptions.labelSelector=a%3Db&listOptions.limit=2',
  );
  expect(targetOf('DeleteWorkflow', { namespace: 'a', name: 'b/log?', deleteOptions: { dryRun: ['All'] } })).toBe(
    '/workflows/a/b%2Flog%3F?deleteOptions.dryRun=All',
  );
  expect(await requestFor('ReceiveEvent', { namespace: 'a', payload: [1] }).text()).toBe('[1]');
});

test('a name that would lead to another route is refused', () => {
  expect(() => targetOf('GetWorkflow', { namespace: 'a' })).toThrow('needs a name');
  expect(() => targetOf('GetWorkflow', { name: 'a' })).toThrow('needs a namespace');
  expect(() => targetOf('GetWorkflow', { namespace: 'a', name: '..' })).toThrow('cannot be ".."');
});
