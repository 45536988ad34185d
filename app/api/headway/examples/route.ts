import { route } from '@/app/_server/route';

export const GET = route(({ api }) => api.listExamples());
