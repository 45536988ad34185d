import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openSqliteStore, type SqliteStore, type SqliteStoreOptions } from './index';

/** A folder that is removed when the running test ends. */
export function temporaryDataDir(): string {
  const dataDir = mkdtempSync(join(tmpdir(), 'headway-store-'));
  onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }));
  return dataDir;
}

/** A store that is closed when the running test ends. */
export async function openTestStore(options?: SqliteStoreOptions, dataDir = temporaryDataDir()): Promise<SqliteStore> {
  const store = await openSqliteStore(dataDir, options);
  onTestFinished(() => store.close());
  return store;
}
