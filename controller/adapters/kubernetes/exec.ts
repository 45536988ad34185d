import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { ObjectKey } from '@/lib/model/objects';
import type { KubeClient } from './client';

const SILENCE_MS = 5000;

/** Runs a command in a container, and resolves when it is over. Neither its output nor its exit code is read. */
export async function execIn(
  client: KubeClient,
  { namespace, name }: ObjectKey,
  container: string,
  command: readonly string[],
): Promise<void> {
  const { socket } = await client.stream({
    path: `/api/v1/namespaces/${namespace}/pods/${name}/exec`,
    // The kubelet refuses a call that asks for no stream.
    query: { container, command, stderr: true },
    headers: {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': '13',
      'Sec-WebSocket-Key': randomBytes(16).toString('base64'),
      'Sec-WebSocket-Protocol': 'v4.channel.k8s.io',
    },
    silenceMs: SILENCE_MS,
  });
  socket.setTimeout(SILENCE_MS, () => socket.destroy());
  await once(socket.unref().resume(), 'close');
}
