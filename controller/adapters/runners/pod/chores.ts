// The calls to the API server that an attempt needs once its pod may exist.
import type { Stored } from '@/lib/model/objects';
import { POD, type Pod, TASK_RESULT } from '../../kubernetes/pod-kinds';
import { isManaged, isOver, statusOf, trimPod } from './assess/evidence';
import { holdOf } from './assess/holds';
import type { Collector } from './collector';
import type { PodContext } from './context';
import { belongsTo, POD_ANNOTATION, podKeyOf, resultKeyOf } from './identity';
import { INIT } from './layout';
import { deletePod, endPod, letGo } from './pod-calls';
import type { PodEvents } from './pod-events';
import { collectionDelayMs } from './pod-gc';
import type { StopHints } from './stop-hints';
import type { ChoreKind, Tracked } from './tracked';

export interface ChoreContext extends PodContext {
  readonly collector: Collector;
  readonly events: PodEvents;
  readonly stopHints: StopHints;
  isWatched(pod: Stored<Pod>): boolean;
}

export const CHORES: Record<ChoreKind, (tracked: Tracked, context: ChoreContext) => Promise<void>> = {
  async locate(tracked, context) {
    const pod = await context.client.get(POD, podKeyOf(tracked.attempt));
    if (pod && belongsTo(pod.metadata, tracked.attempt, tracked.knownToExist)) {
      tracked.see(trimPod(pod), context.isWatched(pod), context.clock.now());
    } else {
      tracked.isGone = true;
    }
  },

  async end(tracked, { client, stopHints }) {
    const { pod } = tracked;
    if (pod && !isOver(pod)) {
      if (hasStarted(tracked)) stopHints.send(pod, tracked.attempt);
      await endPod(client, pod, hasStarted(tracked));
    }
    tracked.endSent = true;
  },

  async seekResult(tracked, { client }) {
    const { namespace, name } = resultKeyOf(tracked.attempt);
    const [result] = (await client.list(TASK_RESULT, { namespace, fieldSelector: `metadata.name=${name}` })).items;
    if (result && belongsTo(result.metadata, tracked.attempt, tracked.knownToExist)) tracked.result = result;
    tracked.resultSought = true;
  },

  async readEvents(tracked, { events, clock }) {
    tracked.takeHint(tracked.pod && (await events.holdOn(tracked.pod)), clock.now());
  },

  async giveUp(tracked) {
    tracked.isOverdue = true;
  },

  /** In this order: a pod that has been let go is not looked at again, whatever befalls this process. */
  async release(tracked, { client, collector }) {
    const { pod, report } = tracked;
    if (!pod || tracked.isGone) return;
    if (tracked.released === 'delete' || tracked.isOverdue) await deletePod(client, pod.metadata);
    else if (mayBeAlive(tracked, pod)) await endPod(client, pod, hasStarted(tracked));
    const note = pod.metadata.annotations?.[POD_ANNOTATION.collect];
    const delayMs = collectionDelayMs(note, 'Pod', report?.phase ?? 'Error');
    await (delayMs === undefined ? letGo(client, pod) : collector.collect(pod, delayMs));
  },
};

function hasStarted({ pod, result }: Tracked): boolean {
  const statuses = [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])];
  return result !== undefined || statuses.some(({ name, state }) => name !== INIT && state && !state.waiting);
}

/** A step can have its verdict while a container that a webhook added runs on, or one waits for an image. */
function mayBeAlive({ hasEnded, report, endSent }: Tracked, pod: Pod): boolean {
  if (isOver(pod) || endSent || pod.metadata.deletionTimestamp) return false;
  const strays = pod.spec.containers.filter((each) => !isManaged(each) && !statusOf(pod, each.name)?.state?.terminated);
  return !hasEnded || !report?.exists || strays.length > 0 || holdOf(pod) !== undefined;
}
