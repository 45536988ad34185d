import { route } from '@/app/_server/route';
import { streamReply } from '@/app/_server/stream';
import { encodeFrame } from '@/lib/live/protocol';
import { HeadwayError } from '@/lib/model/errors';

export const GET = route(({ api, request, query }) => {
  const subscriptions = query.getAll('follow').map(parseSubscription);
  return streamReply(request, (signal) => api.followTopics(subscriptions, signal), {
    headers: { 'content-type': 'text/event-stream' },
    item: encodeFrame,
  });
});

function parseSubscription(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new HeadwayError('Invalid', 'follow: expected JSON');
  }
}
