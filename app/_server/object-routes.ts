// Templates at both scopes, cron workflows and event bindings have the same routes, and differ only in their kind.
import type { ArgoKindName } from '@/controller/api/service/argo/kinds';
import { noSuchRoute, type Route, route } from './route';

/** A kind without namespaces, or a list across all of them, has none in its path. */
type Place = { namespace?: string };
type Item = Place & { name: string };

export function collectionRoutes(kind: ArgoKindName): Record<'GET' | 'POST' | 'PUT', Route<Place>> {
  return {
    GET: route(({ api, params: { namespace = '' }, query }) =>
      api.listObjects(kind, namespace, Object.fromEntries(query)),
    ),
    POST: route(async ({ api, params: { namespace = '' }, json }) => api.createObject(kind, namespace, await json())),
    // The `argo` CLI leaves the name out of an update's path.
    PUT: route(async ({ api, params: { namespace = '' }, json }) =>
      api.updateObject(kind, { namespace }, await json()),
    ),
  };
}

export function itemRoutes(kind: ArgoKindName): Record<'GET' | 'PUT' | 'DELETE' | 'POST', Route<Item>> {
  const keyOf = ({ namespace = '', name }: Item): Required<Item> => ({ namespace, name });
  return {
    GET: route(({ api, params }) => api.getObject(kind, keyOf(params))),
    PUT: route(async ({ api, params, json }) => api.updateObject(kind, keyOf(params), await json())),
    DELETE: route(({ api, params, query }) => api.deleteObject(kind, keyOf(params), Object.fromEntries(query))),
    POST: route(async ({ api, params, json, request }) => {
      if (params.name !== 'lint') throw noSuchRoute(request);
      return api.lintObject(kind, keyOf(params).namespace, await json());
    }),
  };
}
