import { route } from '@/app/_server/route';

export const POST = route(async ({ api, json }) => api.matchingRuns(await json()));
