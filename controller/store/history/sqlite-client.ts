import { SQLITE } from '../sql/sql';
import { openDataFile } from '../sqlite/data-file';
import { copyMigrations, type SqlClient } from './copies';

export function openHistoryFile(dataDir: string): SqlClient {
  const file = openDataFile(dataDir, 'history', copyMigrations('TEXT'));
  const { database } = file;
  return {
    dialect: SQLITE,
    execute: async (...statements) =>
      database.transaction(() => statements.map((statement) => database.all(statement)).at(-1) ?? []),
    close: async () => file.close(),
  };
}
