import { systemClock } from '@/controller/base/clock';
import { type DataFile, openDataFile } from '../sql/data-file';
import { SQLITE, type Sql } from '../sql/sql';
import { ATTENTION_TABLES } from './attention-tables';
import { historyMigrations, type SqlClient } from './copies';

/** A commit blocks the event loop until fsync, so writes within this window share one. */
const BATCH_WINDOW_MS = 50;

interface Write {
  readonly statements: readonly Sql[];
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

export function openHistoryFile(dataDir: string): SqlClient {
  return clientOf(openDataFile(dataDir, 'history', historyMigrations(SQLITE)));
}

/** For a store that keeps its history itself. */
export function openAttentionFile(dataDir: string): SqlClient {
  return clientOf(openDataFile(dataDir, 'attention', [ATTENTION_TABLES]));
}

function clientOf(file: DataFile): SqlClient {
  const { database } = file;
  const pending: Write[] = [];

  function commit(writes: readonly Write[]): void {
    if (writes.length === 0) return;
    try {
      database.transaction(() => {
        for (const statement of writes.flatMap(({ statements }) => statements)) database.run(statement);
      });
      for (const { resolve } of writes) resolve();
    } catch (error) {
      // One that cannot be stored must not fail the others.
      if (writes.length > 1) for (const write of writes) commit([write]);
      else writes[0]?.reject(error);
    }
  }

  const flush = (): void => commit(pending.splice(0));
  return {
    dialect: SQLITE,
    read: async (query) => database.all(query),
    write: (...statements) =>
      new Promise((resolve, reject) => {
        if (pending.push({ statements, resolve, reject }) === 1) systemClock.after(BATCH_WINDOW_MS, flush);
      }),
    async close() {
      flush();
      file.close();
    },
  };
}
