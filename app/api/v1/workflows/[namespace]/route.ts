import { route } from '@/app/_server/route';

type Params = { namespace: string };

export const GET = route<Params>(({ api, params, query }) =>
  api.listWorkflows(params.namespace, Object.fromEntries(query)),
);

export const POST = route<Params>(async ({ api, params, json }) => api.createWorkflow(params.namespace, await json()));
