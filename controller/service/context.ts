import type { Runtime } from '@/lib/model/node';
import type { Access } from '../access/access';
import type { Repositories } from '../artifacts/repositories';
import type { Config } from '../config/schema';
import type { KubeClient } from '../kubernetes/client';
import type { Clock } from '../loop/clock';
import type { Log } from '../loop/log';
import type { Metrics } from '../metrics/metrics';
import type { LogSource } from '../runner/logs';
import type { Catalog } from '../store/history/catalog';
import type { Store } from '../store/store';
import type { Insight } from '../workflows/insight';

export type { Caller } from '../access/access';

export const MODES = ['local', 'cluster', 'attach'] as const;
export type Mode = (typeof MODES)[number];

/** What a verb works with. */
export interface Context {
  readonly mode: Mode;
  /** What local mode runs steps as. */
  readonly runtime?: Runtime;
  readonly config: Config;
  readonly store: Store;
  /** Live runs and the history, as one. */
  readonly catalog: Catalog;
  readonly metrics: Pick<Metrics, 'text'>;
  readonly artifacts: Pick<Repositories, 'open'>;
  readonly logs: LogSource;
  readonly insight: Insight;
  /** Absent in local mode. */
  readonly kube?: KubeClient;
  readonly access: Access;
  readonly clock: Clock;
  readonly log: Log;
}
