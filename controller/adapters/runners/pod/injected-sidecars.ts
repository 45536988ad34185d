// Containers that a webhook added, such as a mesh's proxy. No shim wraps them, so they are ended by a command.
import { sleep } from '@/controller/base/clock';
import { messageOf } from '@/lib/model/json';
import type { Stored } from '@/lib/model/objects';
import { POD, type Pod } from '../../kubernetes/pod-kinds';
import { isManaged, statusOf } from './assess/container-facts';
import type { PodContext } from './context';

const KILL_COMMAND_PREFIX = 'workflows.argoproj.io/kill-cmd-';
const DEFAULT_KILL_COMMAND = '["/bin/sh", "-c", "kill -%d 1"]';
const SIGTERM = '15';
const START_POLL_MS = 250;
const START_POLLS = 12;

export function runningSidecarsOf(pod: Pod): string[] {
  const injected = pod.spec.containers.filter((each) => !isManaged(each)).map(({ name }) => name);
  return injected.filter((name) => !statusOf(pod, name)?.state?.terminated);
}

function killCommandOf({ metadata }: Pod, container: string): string[] {
  const command: unknown = JSON.parse(metadata.annotations?.[KILL_COMMAND_PREFIX + container] ?? DEFAULT_KILL_COMMAND);
  if (!Array.isArray(command) || command.length === 0) throw new Error('the command is not a list of words');
  return command.map((word) => String(word).replaceAll('%d', SIGTERM));
}

export async function signalSidecars({ client, clock, log }: PodContext, known: Stored<Pod>): Promise<void> {
  let pod = known;
  // A quick step ends before the containers after its own have started.
  for (let polls = 0; polls < START_POLLS; polls++) {
    if (runningSidecarsOf(pod).every((name) => statusOf(pod, name)?.state?.running)) break;
    await sleep(clock, START_POLL_MS);
    const current = await client.get(POD, pod.metadata);
    if (current?.metadata.uid !== pod.metadata.uid) return;
    pod = current;
  }
  const signal = async (container: string): Promise<void> => {
    try {
      await client.exec(pod.metadata, container, killCommandOf(pod, container));
    } catch (error) {
      log.warn({ pod: pod.metadata.name, container, error: messageOf(error) }, "a sidecar's kill command failed");
    }
  };
  await Promise.all(runningSidecarsOf(pod).map(signal));
}
