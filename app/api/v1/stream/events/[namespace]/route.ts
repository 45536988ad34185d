import { route } from '@/app/_server/route';
import { argoStream } from '@/app/_server/stream';

export const GET = route<{ namespace: string }>(({ api, params, query, request }) =>
  argoStream(request, (signal) => api.watchKubernetesEvents({ ...params, query: Object.fromEntries(query) }, signal)),
);
