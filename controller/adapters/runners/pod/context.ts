import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { LogArchive } from '@/controller/ports/logs';
import type { KubeClient } from '../../kubernetes/client';
import type { PodConfig } from './layout';

export interface PodContext {
  readonly client: KubeClient;
  readonly config: PodConfig;
  /** The one namespace to look after; all if absent. */
  readonly namespace?: string;
  readonly logArchive?: LogArchive;
  readonly clock: Clock;
  readonly log: Log;
}
