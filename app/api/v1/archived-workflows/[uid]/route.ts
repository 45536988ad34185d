import { route } from '@/app/_server/route';

type Params = { uid: string };

export const GET = route<Params>(({ api, params }) => api.getArchivedWorkflow(params.uid));

export const DELETE = route<Params>(({ api, params }) => api.deleteArchivedWorkflow(params.uid));
