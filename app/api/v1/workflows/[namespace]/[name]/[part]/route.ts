import { noSuchRoute, route } from '@/app/_server/route';
import { argoStream } from '@/app/_server/stream';
import type { ObjectKey } from '@/lib/model/objects';

type Params = ObjectKey & { part: string };

export const PUT = route<Params>(async ({ api, params: { part, ...key }, json }) =>
  api.actOnWorkflow({ ...key, action: part, body: await json() }),
);

export const GET = route<Params>(({ api, params: { part, ...key }, query, request }) => {
  if (part !== 'log') throw noSuchRoute(request);
  return argoStream(request, (signal) => api.workflowLogs(key, Object.fromEntries(query), signal));
});
