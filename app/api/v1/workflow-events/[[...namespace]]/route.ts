import { route } from '@/app/_server/route';
import { argoStream } from '@/app/_server/stream';

export const GET = route<{ namespace?: string[] }>(({ api, params, query, request }) => {
  const watched = { namespace: params.namespace?.join('/') ?? '', query: Object.fromEntries(query) };
  return argoStream(request, (signal) => api.watchWorkflows(watched, signal));
});
