import { onTestFinished } from 'vitest';
import { temporaryFolder } from '../../testing/folder';
import { openSqliteStore, type SqliteStore, type SqliteStoreOptions } from './index';

/** A store that is closed when the running test ends. */
export async function openTestStore(options?: SqliteStoreOptions, dataDir = temporaryFolder()): Promise<SqliteStore> {
  const store = await openSqliteStore(dataDir, options);
  onTestFinished(() => store.close());
  return store;
}
