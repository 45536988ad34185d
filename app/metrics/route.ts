import { route } from '@/app/_server/route';

const HEADERS = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };

export const GET = route(async ({ api }) => new Response(await api.readMetrics(), { headers: HEADERS }));
