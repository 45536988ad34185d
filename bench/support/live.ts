import { frameDecoder, LIVE_PATH } from '@/lib/live/protocol';
import type { RunMessage } from '@/lib/live/run-changes';
import type { Client } from '@/testing/product/client';

export interface Traffic {
  changes: number;
  bytes: number;
}

/** Follows the run as a second browser would, and counts the node changes and their bytes until `isEnough`. */
export async function tap(api: Client, name: string, isEnough: (changes: number) => boolean): Promise<Traffic> {
  const subscriptions = [{ id: 'bench.run', topic: 'run', params: { namespace: api.namespace, name } }];
  const { ok, status, body } = await api.fetch(LIVE_PATH, { method: 'POST', body: JSON.stringify(subscriptions) });
  if (!ok || !body) throw new Error(`the live stream answered ${status}`);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const decode = frameDecoder();
  const count: Traffic = { changes: 0, bytes: 0 };
  for (let piece = await reader.read(); piece.value && !isEnough(count.changes); piece = await reader.read()) {
    for (const { event, id = '', data } of decode(piece.value)) {
      const { message }: { message?: RunMessage } = JSON.parse(data);
      if (message?.type !== 'changes') continue;
      count.changes += message.changes.reduce((sum, { nodes = {} }) => sum + Object.keys(nodes).length, 0);
      count.bytes += event.length + id.length + data.length;
    }
  }
  await reader.cancel();
  return count;
}
