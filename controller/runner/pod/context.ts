import type { KubeClient } from '../../kubernetes/client';
import type { Clock } from '../../loop/clock';
import type { Log } from '../../loop/log';
import type { PodConfig } from './layout';

export interface PodContext {
  readonly client: KubeClient;
  readonly config: PodConfig;
  /** The one namespace to look after; all if absent. */
  readonly namespace?: string;
  readonly clock: Clock;
  readonly log: Log;
}
