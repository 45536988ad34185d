import { route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const GET = route<ObjectKey>(({ api, params, query, request }) =>
  api.searchLogs({ ...Object.fromEntries(query), ...params }, request.signal),
);
