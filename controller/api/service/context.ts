import type { Repositories } from '@/controller/adapters/artifacts/repositories';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { Mode } from '@/controller/config/mode';
import type { Config } from '@/controller/config/schema';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { AttentionStore } from '@/controller/ports/attention';
import type { Consent } from '@/controller/ports/consent';
import type { DataFolder } from '@/controller/ports/data-folder';
import type { Insight } from '@/controller/ports/insight';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { LogSource } from '@/controller/ports/logs';
import type { Store } from '@/controller/ports/store';
import type { MetricsRegistry } from '@/controller/reconcilers/metrics/metrics';
import type { Access, Caller } from '../auth/access';

/** What a verb works with: the server's parts, and who asks. */
export interface Context extends Services {
  readonly caller: Caller;
}

export interface Services {
  readonly mode: Mode;
  /** Only in local mode. */
  readonly consent?: Consent;
  readonly dataFolder: DataFolder;
  readonly config: Config;
  readonly store: Store;
  /** Live runs and the history, as one. */
  readonly allRuns: AllRuns;
  readonly attention: AttentionStore;
  /** Where people find the dashboard, if there is one. */
  readonly baseUrl?: string;
  readonly metrics: Pick<MetricsRegistry, 'text'>;
  readonly artifacts: Pick<Repositories, 'open'>;
  readonly logs: LogSource;
  readonly insight: Insight;
  readonly lockDatabase?: LockDatabase;
  /** Absent in local mode. */
  readonly kube?: KubeClient;
  readonly access: Access;
  readonly clock: Clock;
  readonly log: Log;
}
