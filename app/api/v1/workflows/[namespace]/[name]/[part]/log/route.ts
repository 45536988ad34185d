import { route } from '@/app/_server/route';
import { argoStream } from '@/app/_server/stream';
import type { ObjectKey } from '@/lib/model/objects';

export const GET = route<ObjectKey & { part: string }>(({ api, params: { part: podName, ...key }, query, request }) =>
  argoStream(request, (signal) => api.workflowLogs(key, { ...Object.fromEntries(query), podName }, signal)),
);
