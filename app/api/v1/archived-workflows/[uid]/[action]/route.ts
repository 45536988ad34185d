import { route } from '@/app/_server/route';

export const PUT = route<{ uid: string; action: string }>(async ({ api, params, json }) =>
  api.actOnArchivedWorkflow({ ...params, body: await json() }),
);
