// The calls to the API server that an attempt needs once its pod may exist.
import { hasCode } from '@/lib/model/errors';
import type { Stored } from '@/lib/model/objects';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import { POD, type Pod } from '../../kubernetes/pod-kinds';
import { crashingPluginOf } from './assess/answers';
import { isOver, trimPod } from './assess/container-facts';
import { holdOf } from './assess/holds';
import type { PodCollector } from './collector';
import type { PodContext } from './context';
import { belongsTo, POD_ANNOTATION, podKeyOf } from './identity';
import { runningSidecarsOf, signalSidecars } from './injected-sidecars';
import { INIT } from './layout';
import { type EffectKind, isFinal, type LifecycleEvent, type PodState } from './lifecycle';
import { deletePod, findResult, letGo, patchPod } from './pod-calls';
import type { PodEvents } from './pod-events';
import { collectionDelayMs } from './pod-gc';
import { saveAndDeletePod } from './saved-logs';
import type { StopHints } from './stop-hints';

/** The kubelet takes a few seconds to see that a container has ended. */
const MIN_SIDECAR_GRACE_SECONDS = 10;

export interface EffectContext extends PodContext {
  readonly collector: PodCollector;
  readonly events: PodEvents;
  readonly stopHints: StopHints;
  isWatched(pod: Stored<Pod>): boolean;
}

/** Each gives what it learnt. */
export const EFFECTS: Record<EffectKind, (state: PodState, context: EffectContext) => Promise<LifecycleEvent>> = {
  async locate({ attempt, knownToExist }, context) {
    const pod = await context.client.get(POD, podKeyOf(attempt));
    if (!pod || !belongsTo(pod.metadata, attempt, knownToExist)) return { type: 'podGone' };
    return { type: 'podSeen', pod: trimPod(pod), isWatched: context.isWatched(pod) };
  },

  async end(state, context) {
    const { pod } = state;
    if (pod && !isOver(pod)) {
      if (hasStarted(state)) context.stopHints.send(pod, state.attempt);
      await endPod(context, pod, hasStarted(state));
    }
    return { type: 'endSent' };
  },

  async seekResult({ attempt, knownToExist }, { client }) {
    return { type: 'resultSought', result: await findResult(client, attempt, knownToExist) };
  },

  readEvents: async ({ pod }, { events }) => ({ type: 'eventsRead', hint: pod && (await events.holdOn(pod)) }),

  giveUp: async () => ({ type: 'overdue' }),

  /** In this order: a pod that has been let go is not looked at again, whatever happens to this process. */
  async release(state, context) {
    const { pod, report } = state;
    if (!pod || state.isGone) return { type: 'podGone' };
    // The first has lost its run, and the second its node, so neither has a log to save.
    if (state.released === 'delete' || state.isOverdue) await deletePod(context.client, pod.metadata);
    else await endRemains(state, pod, context);
    const note = pod.metadata.annotations?.[POD_ANNOTATION.collect];
    const delayMs = collectionDelayMs(note, 'Pod', report?.phase ?? 'Error');
    await (delayMs === undefined ? letGo(context.client, pod) : context.collector.collect(pod, delayMs));
    return { type: 'podGone' };
  },
};

/**
 * A deadline that has passed makes the kubelet end the containers as a deletion would, but their logs stay. A pod in
 * which nothing has run has none to lose, and only a deletion interrupts its wait for a node, a volume or an image.
 */
async function endPod(
  context: PodContext,
  pod: Stored<Pod>,
  isStarted: boolean,
  activeDeadlineSeconds = 1,
): Promise<void> {
  if (!isStarted) return deletePod(context.client, pod.metadata);
  try {
    await patchPod(context.client, pod, {}, { activeDeadlineSeconds });
  } catch (error) {
    if (!hasCode(error, 'Forbidden', 'Invalid')) throw error;
    await saveAndDeletePod(context, pod.metadata);
  }
}

function hasStarted({ pod, result }: PodState): boolean {
  const statuses = [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])];
  return result !== undefined || statuses.some(({ name, state }) => name !== INIT && state && !state.waiting);
}

/** A step can have its verdict while a container that a webhook added runs on, or one waits for an image. */
async function endRemains(state: PodState, pod: Stored<Pod>, context: PodContext): Promise<void> {
  if (isOver(pod) || state.endSent || pod.metadata.deletionTimestamp) return;
  if (!isFinal(state) || !state.report?.exists || holdOf(pod) || crashingPluginOf(pod))
    return endPod(context, pod, hasStarted(state));
  if (runningSidecarsOf(pod).length === 0) return;
  await signalSidecars(context, pod);
  // For one that takes no notice. The kubelet keeps this deadline, so nobody has to look at the pod again.
  const { terminationGracePeriodSeconds = DEFAULT_GRACE_SECONDS, activeDeadlineSeconds = Infinity } = pod.spec;
  const ageSeconds = Math.max(0, Math.ceil((context.clock.now() - Date.parse(pod.metadata.creationTimestamp)) / 1000));
  const deadline = ageSeconds + Math.max(terminationGracePeriodSeconds, MIN_SIDECAR_GRACE_SECONDS);
  if (deadline < activeDeadlineSeconds) await endPod(context, pod, true, deadline);
}
