import { route } from '@/app/_server/route';

export const POST = route(async ({ api, params, json }) =>
  api.changeSyncLimit('Create', Object.assign({}, await json(), params)),
);
