import { route } from '@/app/_server/route';
import { streamReply } from '@/app/_server/stream';
import { encodeFrame } from '@/lib/live/protocol';

export const POST = route(async ({ api, request, json }) => {
  const subscriptions = await json();
  return streamReply(request, (signal) => api.followTopics(subscriptions, signal), {
    headers: { 'content-type': 'text/event-stream' },
    item: encodeFrame,
  });
});
