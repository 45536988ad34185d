import { route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const DELETE = route<ObjectKey>(({ api, params }) => api.abortTaskAction(params));
