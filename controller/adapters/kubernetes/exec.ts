import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { KubeConfig } from '@kubernetes/client-node';
import { Exec } from '@kubernetes/client-node/dist/exec.js';
import { systemClock, withTimeout } from '@/controller/base/clock';
import type { ObjectKey } from '@/lib/model/objects';
import type { KubeConfigSource } from './credentials';

const TIMEOUT_MS = 5000;

/** Runs a command in a container, and resolves when it is over. Neither its output nor its exit code is read. */
export function execIn(
  config: KubeConfigSource,
  { namespace, name }: ObjectKey,
  container: string,
  command: string[],
): Promise<void> {
  return withTimeout(systemClock, TIMEOUT_MS, async (signal) => {
    // The kubelet refuses a call that asks for no stream.
    const socket = await new Exec(config as KubeConfig).exec(
      namespace,
      name,
      container,
      command,
      null,
      new PassThrough().resume(),
      null,
      false,
    );
    await once(socket, 'close', { signal }).finally(() => socket.terminate());
  });
}
