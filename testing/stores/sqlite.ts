import { onTestFinished } from 'vitest';
import { openSqliteStore, type SqliteStore, type SqliteStoreOptions } from '@/controller/adapters/store/sqlite';
import { temporaryFolder } from '../folder';

/** A store that is closed when the running test ends. */
export async function openTestStore(options?: SqliteStoreOptions, dataDir = temporaryFolder()): Promise<SqliteStore> {
  const store = await openSqliteStore(dataDir, options);
  onTestFinished(() => store.close());
  return store;
}
