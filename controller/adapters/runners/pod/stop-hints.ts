import type { Attempt } from '@/controller/ports/runner';
import { messageOf } from '@/lib/model/json';
import type { Stored } from '@/lib/model/objects';
import type { Pod } from '../../kubernetes/pod-kinds';
import { shimOf, statusOf } from './assess/container-facts';
import type { PodContext } from './context';
import { stopFileOf } from './layout';

/** Each is a connection through the API server. */
const MAX_CONCURRENT = 32;

/**
 * Tells a pod's shims that it is being ended, which the kubelet takes a second or two to do. Nothing depends on it: a
 * hint that is refused, lost or one too many leaves the kubelet's own signal.
 */
export class StopHints {
  private underWay = 0;

  constructor(private readonly context: PodContext) {}

  send(pod: Stored<Pod>, attempt: Attempt): void {
    const { client, log } = this.context;
    // `wait` is the last, and outlives the others.
    const container = pod.spec.containers.findLast(
      (each) => shimOf(each) && !statusOf(pod, each.name)?.state?.terminated,
    );
    const shim = container && shimOf(container);
    if (!shim || this.underWay >= MAX_CONCURRENT) return;
    this.underWay++;
    client
      .exec(pod.metadata, container.name, [shim, 'stop', stopFileOf(attempt)])
      .catch((error) => log.debug({ pod: pod.metadata.name, error: messageOf(error) }, 'the kubelet alone stops a pod'))
      .finally(() => this.underWay--);
  }
}
