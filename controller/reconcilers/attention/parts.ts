import type { Receiver } from '@/controller/config/notifications';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { AttentionStore } from '@/controller/ports/attention';
import type { Insight } from '@/controller/ports/insight';
import type { LogSource } from '@/controller/ports/logs';
import type { Store } from '@/controller/ports/store';

export interface MonitorParts {
  readonly store: Store;
  readonly allRuns: AllRuns;
  readonly attention: AttentionStore;
  readonly insight: Insight;
  readonly logs: LogSource;
  readonly receivers: readonly Receiver[];
  /** Where the dashboard is, without a slash at the end. */
  readonly baseUrl: string;
  readonly quietMs: number;
  /** Argo's controller drives the runs and the schedules. */
  readonly isAttached: boolean;
}
