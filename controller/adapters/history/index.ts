import { systemClock } from '@/controller/base/clock';
import type { Persistence } from '@/controller/config/persistence';
import type { LoopOptions } from '@/controller/loop/loop';
import type { RunningLoop } from '@/controller/loop/running';
import type { AttentionStore } from '@/controller/ports/attention';
import type { History } from '@/controller/ports/history';
import type { LogArchive } from '@/controller/ports/logs';
import type { RunFiles } from '@/controller/ports/runner';
import type { SessionStore } from '@/controller/ports/sessions';
import type { Store } from '@/controller/ports/store';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { countsOf } from '@/lib/model/run-filter';
import type { ArgoDatabase } from '../argo-database';
import { Archiver } from './archiver';
import { SqlAttention } from './attention';
import { adoptHistoryFile } from './carry-over';
import { type ClientOptions, openSharedClient } from './client';
import { CopiedHistory, type SqlClient } from './copies';
import { sqlLogArchive } from './log-archive';
import { MergedRuns } from './merged-runs';
import { sqlSessions } from './sessions';
import { openAttentionFile, openHistoryFile } from './sqlite-client';

const NO_HISTORY: History = {
  has: async () => false,
  get: async () => undefined,
  retiredNodes: async () => [],
  list: async () => ({ runs: [] }),
  count: async () => countsOf(() => 0),
  countBy: async () => new Map(),
  delete: async () => {},
};

export interface HistoryOptions extends Omit<ClientOptions, 'objects'> {
  /** A store with a history of its own needs no copies. */
  readonly store: Store & { readonly history?: History };
  readonly files?: RunFiles;
  readonly dataDir: string;
  /** Whose archive is copied into the history. */
  readonly argo?: ArgoDatabase;
}

export interface OpenHistory {
  readonly allRuns: MergedRuns;
  readonly isInPostgres: boolean;
  /** To be started wherever the history is a database of its own. It only copies, so every replica may run it. */
  readonly archiver?: Archiver;
  /** Keeps copying Argo's archive, if there may be one. Every replica may run it. */
  readonly startImport?: (options: LoopOptions) => Promise<RunningLoop>;
  readonly attention: AttentionStore;
  /** Local steps keep their own logs. */
  readonly logs?: LogArchive;
  /** Only in a database that replicas share. */
  readonly sessions?: SessionStore;
  /** Copies a run whose object is about to be deleted. False if the history will not show it. */
  readonly keep: (run: Run) => Promise<boolean>;
  close(): Promise<void>;
}

/** Whether a store that can keep the history itself is to do so. */
export function isHistoryInStore({ archive = true, postgresql }: Persistence = {}): boolean {
  return archive && !postgresql;
}

export async function openHistory(options: HistoryOptions): Promise<OpenHistory> {
  const { store, persistence = {}, argo, dataDir, log } = options;
  const shared = await openSharedClient({ ...options, objects: store.objects });
  const client = shared ?? (store.history ? undefined : openHistoryFile(dataDir));
  const logs = client && sqlLogArchive(client);
  const copies = client && persistence.archive !== false ? new CopiedHistory(client) : undefined;
  const archiver = copies && new Archiver(store.runs, copies);
  const history = copies ?? (isHistoryInStore(persistence) ? store.history : undefined) ?? NO_HISTORY;
  const allRuns = new MergedRuns({
    runs: store.runs,
    history,
    isArchived: (uid) => archiver?.isArchived(uid) ?? history.has(uid),
    files: options.files ?? logs,
    log,
  });
  const unsubscribe = store.runs.watch((event) => allRuns.handleEvent(event));
  // `headway run` never asks for it, and so makes no file.
  let opened = client;
  const attentionClient = (): SqlClient => (opened ??= openAttentionFile(options.dataDir));
  return {
    allRuns,
    isInPostgres: shared !== undefined,
    archiver,
    startImport:
      argo &&
      copies &&
      (async (loopOptions) => {
        const { startImport } = await import('./argo-import');
        const liveAmong = async (uids: readonly string[]): Promise<Set<string>> =>
          new Set((await store.runs.list({ uids, limit: uids.length })).runs.map(({ uid }) => uid));
        const prepare = async (): Promise<void> => shared && adoptHistoryFile(dataDir, shared);
        return startImport(
          { argo, history: copies, liveAmong, prepare, archiveTtlMs: persistence.archiveTTL },
          loopOptions,
        );
      }),
    attention: new SqlAttention(attentionClient, systemClock, Boolean(shared)),
    logs,
    sessions: shared && sqlSessions(shared),
    async keep(run) {
      if (!copies || !hasEnded(run.status.phase) || (await copies.wasDeleted(run.metadata.uid))) return false;
      await copies.put(run, await store.runs.retiredNodes(run.metadata));
      return true;
    },
    async close() {
      unsubscribe();
      await opened?.close();
    },
  };
}
