import { noSuchRoute, route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const GET = route<ObjectKey>(({ api, params, query }) => api.getWorkflow(params, Object.fromEntries(query)));

export const DELETE = route<ObjectKey>(({ api, params, query }) =>
  api.deleteWorkflow(params, Object.fromEntries(query)),
);

// Not folders of their own, which would hide workflows that have these names.
export const POST = route<ObjectKey>(async ({ api, params: { namespace, name }, json, request }) => {
  if (name === 'submit') return api.submitWorkflow(namespace, await json());
  if (name === 'lint') return api.lintWorkflow(namespace, await json());
  throw noSuchRoute(request);
});
