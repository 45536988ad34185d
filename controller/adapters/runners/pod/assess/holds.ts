// Why a pod does not run yet, in the cluster's own words.

import type { Explained, Pod, PodEvent } from '@/controller/adapters/kubernetes/pod-kinds';
import type { StepHold } from '@/lib/model/waits';

export type DetailedHold = Extract<StepHold, { detail: string }>;

const ORDINARY_REASONS = new Set(['ContainerCreating', 'PodInitializing']);
/** The kubelet also warns of what holds nothing up, such as its DNS settings or a pull secret that it did without. */
const HOLDING_EVENTS = /^(Pulling$|NetworkNotReady$|Failed(?!ToRetrieveImagePullSecret))/;

export function explain({ reason, message }: Explained): string {
  return [reason, message].filter(Boolean).join(': ');
}

export function holdOf({ status }: Pod): DetailedHold | undefined {
  const unscheduled = status?.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  if (unscheduled) {
    const kind = /persistentvolumeclaim/i.test(unscheduled.message ?? '') ? 'volume' : 'scheduling';
    return { kind, detail: explain(unscheduled) };
  }
  const waiting = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
    .map(({ state }) => state?.waiting)
    .find((each) => each?.reason && !ORDINARY_REASONS.has(each.reason));
  if (!waiting) return undefined;
  return { kind: /Image|Registry/.test(waiting.reason ?? '') ? 'image' : 'config', detail: explain(waiting) };
}

/** A pod's status says nothing of a volume that will not mount, or of a long pull. Its events do. */
export function holdFromEvent(event: PodEvent | undefined): DetailedHold | undefined {
  if (!event || !HOLDING_EVENTS.test(event.reason ?? '')) return undefined;
  const kind = event.reason === 'Pulling' ? 'image' : /Mount|Volume/.test(event.reason ?? '') ? 'volume' : 'config';
  return { kind, detail: explain(event) };
}
