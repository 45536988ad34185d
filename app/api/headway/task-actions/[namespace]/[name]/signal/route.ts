import { route } from '@/app/_server/route';
import type { ObjectKey } from '@/lib/model/objects';

export const POST = route<ObjectKey>(async ({ api, params, json }) => api.signalTaskAction(params, await json()));
