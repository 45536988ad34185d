import { route } from '@/app/_server/route';

export const POST = route(async ({ api, query, bytes }) =>
  api.applyManifests({
    source: await bytes(),
    file: query.get('file') ?? undefined,
    namespace: query.get('namespace') ?? undefined,
    parameters: query.getAll('parameter'),
    dryRun: query.get('dryRun') === 'true',
  }),
);
