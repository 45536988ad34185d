import { FolderSessions } from '@/controller/adapters/data-folder/sessions';
import { dataFolderAt } from '@/controller/adapters/data-folder/usage';
import { type HistoryOptions, type OpenHistory, openHistory } from '@/controller/adapters/history';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { DataFolder } from '@/controller/ports/data-folder';
import type { LockDatabase } from '@/controller/ports/lock-database';
import type { LogArchive } from '@/controller/ports/logs';
import type { RunFiles } from '@/controller/ports/runner';
import type { SessionStore } from '@/controller/ports/sessions';
import type { MetricsRegistry } from '@/controller/reconcilers/metrics/metrics';
import { historyRules, startLimits } from '@/controller/reconcilers/retention/limits';
import type { PassRecord } from '../loop/loop';
import type { RunningLoop } from '../loop/running';
import type { Setup } from './backend';
import { openLockDatabase } from './lock-database';

type Recorder = Pick<MetricsRegistry, 'lead' | 'recordPass' | 'recordWriteError' | 'text'>;

const NO_METRICS: Recorder = {
  lead: async () => () => {},
  recordPass() {},
  recordWriteError() {},
  text: async () => '',
};

/** The history, the sessions and the metrics, which every replica has in every mode. */
export interface Records extends Pick<OpenHistory, 'keep' | 'attention'> {
  /** Where the Secrets that the config names are. */
  readonly namespace: string;
  readonly allRuns: AllRuns;
  readonly files?: RunFiles;
  readonly logArchive?: LogArchive;
  readonly dataFolder: DataFolder;
  readonly sessions: SessionStore;
  readonly metrics: Recorder;
  readonly lockDatabase?: LockDatabase;
  start(): Promise<void>;
  close(): Promise<void>;
}

export async function openRecords(
  setup: Setup,
  parts: Pick<HistoryOptions, 'store' | 'files' | 'namespace' | 'argo'>,
): Promise<Records> {
  const { config, dataDir, clock, log, baseUrl } = setup;
  const { runs, objects } = parts.store;
  const lockDatabase = await openLockDatabase(setup, { objects, namespace: parts.namespace, log });
  const { persistence, instanceID: instanceId } = config;
  const history = await openHistory({
    ...parts,
    persistence,
    instanceId,
    dataDir,
    isAttached: setup.mode === 'attach',
    log,
  });
  const { allRuns, archiver, attention } = history;
  const metrics =
    baseUrl === undefined
      ? NO_METRICS
      : new (await import('@/controller/reconcilers/metrics/metrics')).MetricsRegistry(runs, attention, clock, log);
  const options = { clock, log, onPass: (record: PassRecord) => metrics.recordPass(record) };
  const loops: RunningLoop[] = [];
  return {
    allRuns,
    attention,
    namespace: parts.namespace,
    files: parts.files ?? history.logs,
    logArchive: history.logs,
    keep: history.keep,
    dataFolder: { ...dataFolderAt(dataDir), isHistoryInPostgres: history.isInPostgres },
    sessions: history.sessions ?? new FolderSessions(dataDir),
    metrics,
    lockDatabase,
    async start() {
      if (archiver) loops.push(await archiver.start(options));
      if (history.startImport) loops.push(await history.startImport(options));
      loops.push(await startLimits('history-retention', historyRules(allRuns, config), runs, options));
    },
    async close() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await Promise.all([history.close(), lockDatabase?.close()]);
    },
  };
}
