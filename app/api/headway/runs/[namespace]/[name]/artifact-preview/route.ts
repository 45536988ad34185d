import { route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const GET = route<ObjectKey>(({ api, params, query, request }) =>
  api.previewArtifact(params, Object.fromEntries(query), request.signal),
);
