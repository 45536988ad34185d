import { type Clock, systemClock } from '@/controller/base/clock';
import { type Log, silentLog } from '@/controller/base/log';
import type { History } from '@/controller/ports/history';
import type { Store } from '@/controller/ports/store';
import { openDataFile, readDataFile } from '../../sql/data-file';
import { SqliteRunIndex } from '../../sql/sqlite-run-index';
import { Committer } from './committer';
import { SqliteHistory } from './history';
import { SqliteMetadataSource } from './metadata-source';
import { SqliteObjects } from './objects';
import { Owners } from './owners';
import { RunTables } from './run-tables';
import { SqliteRuns } from './runs';
import { BY_POSITION, MIGRATIONS } from './schema';

export interface SqliteStore extends Store {
  readonly history: History;
  /** How many rows it has inserted, changed or deleted since it was opened. */
  rowsWritten(): number;
}

export interface SqliteStoreOptions {
  readonly clock?: Pick<Clock, 'now'>;
  readonly log?: Log;
  /** Whether a run that has ended outlives its object. It does, unless the history is kept elsewhere or not at all. */
  readonly keepsHistory?: boolean;
  /** For a look at a folder that a server may be using. */
  readonly readOnly?: boolean;
}

/** Makes the folder if it is missing. Any failure is a one-line `HeadwayError` for the user. */
export async function openSqliteStore(dataDir: string, options: SqliteStoreOptions = {}): Promise<SqliteStore> {
  const { clock = systemClock, log = silentLog, keepsHistory = true } = options;
  const file = (options.readOnly ? readDataFile : openDataFile)(dataDir, 'headway', MIGRATIONS);
  const { database } = file;
  try {
    const committer = new Committer(database, log);
    const parts = {
      database,
      index: new SqliteRunIndex(async (query) => database.all(query), BY_POSITION),
      committer,
      tables: new RunTables(database, committer),
      source: new SqliteMetadataSource(database, clock),
      owners: new Owners(database),
    };
    return {
      objects: new SqliteObjects(parts),
      runs: new SqliteRuns(parts, keepsHistory),
      history: new SqliteHistory(parts),
      rowsWritten: () => database.rowsWritten,
      async close() {
        while (committer.paused) await committer.paused;
        file.close();
      },
    };
  } catch (error) {
    file.close();
    throw error;
  }
}
