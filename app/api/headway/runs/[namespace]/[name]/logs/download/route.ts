import { route } from '@/app/_server/route';
import { streamReply } from '@/app/_server/stream';
import type { ObjectKey } from '@/lib/model/objects';

export const GET = route<ObjectKey>(({ api, params, query, request }) =>
  streamReply(request, (signal) => api.downloadLogs({ ...Object.fromEntries(query), ...params }, signal), {
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      'content-disposition': `attachment; filename="${encodeURIComponent(query.get('nodeId') ?? params.name)}.log"`,
    },
    item: (text) => text,
  }),
);
