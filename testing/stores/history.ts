import { onTestFinished } from 'vitest';
import { type HistoryOptions, openHistory } from '@/controller/adapters/history';
import type { SqliteStore } from '@/controller/adapters/store/sqlite';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { AllRuns } from '@/controller/ports/all-runs';
import type { AttentionStore } from '@/controller/ports/attention';
import type { RunId } from '@/controller/ports/runner';
import { temporaryFolder } from '../folder';

export interface TestHistory {
  readonly allRuns: AllRuns;
  readonly attention: AttentionStore;
  /** The names of the runs whose files were removed. */
  readonly forgotten: readonly string[];
  close(): Promise<void>;
}

/** With its archiver, if it has one, at work. It is closed when the running test ends. */
export async function openTestHistory(
  store: Omit<SqliteStore, 'history'>,
  options: Partial<Pick<HistoryOptions, 'persistence' | 'dataDir'>> = {},
): Promise<TestHistory> {
  const forgotten: string[] = [];
  const files = { deleteFiles: async ({ name }: RunId) => void forgotten.push(name) };
  const { dataDir = temporaryFolder(), persistence } = options;
  const history = await openHistory({ store, files, dataDir, persistence, namespace: 'test', log: silentLog });
  const archiving = await history.archiver?.start({ clock: systemClock, log: silentLog });
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= Promise.resolve(archiving?.stop()).then(() => history.close()));
  onTestFinished(close);
  return { allRuns: history.allRuns, attention: history.attention, forgotten, close };
}
