import { noSuchRoute, route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const PUT = route<ObjectKey & { action: string }>(({ api, params: { action, ...key }, request }) => {
  if (action !== 'suspend' && action !== 'resume') throw noSuchRoute(request);
  return api.suspendCronWorkflow(key, action === 'suspend');
});
