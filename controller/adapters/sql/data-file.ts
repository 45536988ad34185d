import { closeSync, existsSync, mkdirSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { corruptError, Database, isBusy } from './database';
import { sql } from './sql';

const HEADER_BYTES = 100;
const HEADER_MAGIC = 'SQLite format 3\0';
const USER_VERSION_OFFSET = 60;
const CHECKPOINT = 'PRAGMA wal_checkpoint(TRUNCATE)';
/** Without `fullfsync`, a sync on macOS leaves the data in the drive's cache. */
const SETTINGS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA foreign_keys = ON;
  PRAGMA journal_size_limit = 16777216;`;

export interface DataFile {
  readonly database: Database;
  close(): void;
}

/**
 * Opens `<name>.db` for this process alone, and brings it up to date. Its `user_version` counts the migrations that
 * it has had. A file that is damaged, or newer than this release, is refused before anything is written.
 */
export function openDataFile(dataDir: string, name: string, migrations: readonly string[]): DataFile {
  const path = join(dataDir, `${name}.db`);
  const lock = acquireLock(dataDir, name);
  try {
    checkFormatVersion(dataDir, versionInHeader(path), migrations);
    const database = openMigrated(path, dataDir, migrations);
    const close = (): void => {
      checkpointIfPossible(database);
      database.close();
      lock.close();
    };
    return { database, close };
  } catch (error) {
    lock.close();
    throw error;
  }
}

/** Takes no lock, so that it works beside the process that has one. */
export function readDataFile(dataDir: string, name: string, migrations: readonly string[]): DataFile {
  const path = join(dataDir, `${name}.db`);
  const version = versionInHeader(path);
  checkFormatVersion(dataDir, version, migrations);
  if (version === 0) throw new HeadwayError('NotFound', `${dataDir} is not a data folder of Headway's`);
  if (version < migrations.length)
    throw new HeadwayError(
      'Unsupported',
      `the data folder ${dataDir} has an older format; start \`headway serve\` on it once`,
    );
  const database = new Database(path);
  database.script('PRAGMA query_only = ON');
  return { database, close: () => database.close() };
}

function openMigrated(path: string, dataDir: string, migrations: readonly string[]): Database {
  // It holds Secrets, and SQLite gives its other files the mode of this one.
  if (!existsSync(path)) closeSync(openSync(path, 'w', 0o600));
  const database = new Database(path);
  try {
    migrate(database, dataDir, migrations);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Makes the `.db` file complete without its WAL, so that it can be copied. */
function checkpointIfPossible(database: Database): void {
  try {
    database.script(CHECKPOINT);
  } catch {
    // On a full disk the write-ahead log stays, and the next start reads it.
  }
}

/** The lock is an exclusive transaction on an empty database, which the OS releases however the process exits. */
function acquireLock(dataDir: string, name: string): Database {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new HeadwayError('Unavailable', `cannot make the data folder ${dataDir}: ${messageOf(cause)}`, { cause });
  }
  const lock = new Database(join(dataDir, `${name}.lock`));
  try {
    lock.script('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (!isBusy(error)) throw error;
    const message = `another Headway is using the data folder ${dataDir}. Stop it, or choose another with --data-dir`;
    throw new HeadwayError('Conflict', message);
  }
}

/** Read by hand, because SQLite may write to a file just by opening and closing it. */
function versionInHeader(path: string): number {
  if (!existsSync(path)) return 0;
  const header = Buffer.alloc(HEADER_BYTES);
  const file = openSync(path, 'r');
  try {
    if (readSync(file, header) === 0) return 0;
  } finally {
    closeSync(file);
  }
  if (header.toString('latin1', 0, HEADER_MAGIC.length) !== HEADER_MAGIC)
    throw corruptError(path, 'it is not an SQLite file');
  return header.readUInt32BE(USER_VERSION_OFFSET);
}

function checkFormatVersion(dataDir: string, version: number, migrations: readonly string[]): void {
  if (version <= migrations.length) return;
  throw new HeadwayError(
    'Unsupported',
    `the data folder ${dataDir} was written by a newer Headway (format ${version}; this one reads up to ${migrations.length}). ` +
      'Upgrade Headway, or choose another folder with --data-dir',
  );
}

function migrate(database: Database, dataDir: string, migrations: readonly string[]): void {
  const version = Number(database.first(sql`PRAGMA user_version`)?.user_version);
  checkFormatVersion(dataDir, version, migrations);
  database.script(SETTINGS);
  if (version === migrations.length) return;
  database.transaction(() => {
    for (const migration of migrations.slice(version)) database.script(migration);
    database.script(`PRAGMA user_version = ${migrations.length}`);
  });
  // So that an older release finds the new version in the file's header.
  database.script(CHECKPOINT);
}
