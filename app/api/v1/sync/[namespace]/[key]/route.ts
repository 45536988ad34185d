import { route } from '@/app/_server/route';

export const GET = route(({ api, params, query }) => api.getSyncLimit({ ...Object.fromEntries(query), ...params }));

export const PUT = route(async ({ api, params, json }) =>
  api.changeSyncLimit('Update', Object.assign({}, await json(), params)),
);

export const DELETE = route(({ api, params, query }) =>
  api.changeSyncLimit('Delete', { ...Object.fromEntries(query), ...params }),
);
