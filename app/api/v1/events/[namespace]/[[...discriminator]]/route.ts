import { route } from '@/app/_server/route';

export const POST = route<{ namespace: string; discriminator?: string[] }>(async ({ api, params, request, json }) =>
  api.receiveEvent({
    namespace: params.namespace,
    discriminator: params.discriminator?.join('/') ?? '',
    headers: Object.fromEntries(request.headers),
    payload: await json(),
  }),
);
