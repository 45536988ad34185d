import { route } from '@/app/_server/route';

export const GET = route(({ api, query }) => api.listWorkflows('', Object.fromEntries(query)));
