import { onTestFinished } from 'vitest';
import { systemClock } from '../../loop/clock';
import { silentLog } from '../../loop/log';
import type { RunId } from '../../runner/runner';
import { temporaryFolder } from '../../testing/folder';
import type { SqliteStore } from '../sqlite';
import type { Catalog } from './catalog';
import { type HistoryOptions, openHistory } from './index';

export interface TestHistory {
  readonly catalog: Catalog;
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
  const runner = { forgetRun: async ({ name }: RunId) => void forgotten.push(name) };
  const { dataDir = temporaryFolder(), persistence } = options;
  const history = await openHistory({ store, runner, dataDir, persistence, namespace: 'test', log: silentLog });
  const archiving = await history.archiver?.start({ clock: systemClock, log: silentLog });
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= Promise.resolve(archiving?.stop()).then(() => history.close()));
  onTestFinished(close);
  return { catalog: history.catalog, forgotten, close };
}
