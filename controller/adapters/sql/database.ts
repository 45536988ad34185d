// The only file that touches libsql.

import Libsql from 'libsql';
import { type Work } from '@/lib/base/work';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { Sql, SqlRow } from './sql';

/** Filters give statements of many shapes, so the cache of prepared ones needs a bound. */
const PREPARED_LIMIT = 200;

// SQLite's primary result codes.
const BUSY = 5;
const READONLY = 8;
const IOERR = 10;
const CORRUPT = 11;
const FULL = 13;
const CANTOPEN = 14;
const TOOBIG = 18;
const NOTADB = 26;

export class Database {
  /** How many rows statements have inserted, changed or deleted. */
  rowsWritten = 0;
  private readonly prepared = new Map<string, Libsql.Statement>();
  private readonly connection: Libsql.Database;

  constructor(readonly path: string) {
    try {
      this.connection = new Libsql(path);
    } catch (cause) {
      throw unwritableError(path, cause);
    }
  }

  /** Statements without values, separated by semicolons. */
  script(text: string): void {
    this.withErrorMapping(() => this.connection.exec(text));
  }

  /** Gives the number of rows that it changed. */
  run(statement: Sql): number {
    const { changes } = this.withErrorMapping(() => this.prepare(statement).run(statement.values));
    this.rowsWritten += changes;
    return changes;
  }

  all<T = SqlRow>(statement: Sql): T[] {
    return this.withErrorMapping(() => this.prepare(statement).all(statement.values) as T[]);
  }

  first<T = SqlRow>(statement: Sql): T | undefined {
    // Not libsql's `get`, which adds a field of its own to the row.
    return this.all<T>(statement)[0];
  }

  transaction<T>(work: () => T): T {
    this.script('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.script('COMMIT');
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  /** While it is paused, reads see what it has written so far, and no other transaction may begin. */
  *pausableTransaction<T>(begin: () => Work<T>): Work<T> {
    this.script('BEGIN IMMEDIATE');
    try {
      const work = begin();
      for (let next = work.next(); ; next = work.next()) {
        if (next.done) {
          this.script('COMMIT');
          return next.value;
        }
        yield;
        // A read that fails may roll it back, and the rest would then be stored by itself.
        if (!this.isInTransaction) throw new HeadwayError('Unavailable', `a write to ${this.path} was interrupted`);
      }
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  /** libsql keeps the file open until the statements that were prepared on it have been garbage-collected. */
  close(): void {
    this.prepared.clear();
    if (this.connection.open) this.connection.close();
  }

  private get isInTransaction(): boolean {
    return this.connection.open && this.connection.inTransaction;
  }

  private rollBack(): void {
    // After a full disk, SQLite has rolled back already.
    if (this.isInTransaction) this.script('ROLLBACK');
  }

  private prepare({ text }: Sql): Libsql.Statement {
    let statement = this.prepared.get(text);
    if (!statement) {
      if (this.prepared.size >= PREPARED_LIMIT) this.prepared.clear();
      statement = this.connection.prepare(text);
      this.prepared.set(text, statement);
    }
    return statement;
  }

  private withErrorMapping<T>(call: () => T): T {
    if (!this.connection.open) throw new HeadwayError('Unavailable', `the database ${this.path} has been closed`);
    try {
      return call();
    } catch (error) {
      // A statement that failed may be left halfway, where it would hold up the next commit.
      this.prepared.clear();
      throw toHeadwayError(this.path, error);
    }
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && resultCode(error.cause) === BUSY;
}

export function corruptError(path: string, cause: unknown): HeadwayError {
  const advice = 'Restore it from a backup, or move it away to start empty';
  return new HeadwayError('Unavailable', `the database ${path} is damaged (${messageOf(cause)}). ${advice}`, { cause });
}

function unwritableError(path: string, cause: unknown): HeadwayError {
  const message = `cannot write to ${path}: check its folder's permissions and free space`;
  return new HeadwayError('Unavailable', message, { cause });
}

function resultCode(error: unknown): number | undefined {
  return isRecord(error) && typeof error.rawCode === 'number' ? error.rawCode & 0xff : undefined;
}

function toHeadwayError(path: string, cause: unknown): unknown {
  const unavailable = (message: string): HeadwayError => new HeadwayError('Unavailable', message, { cause });
  switch (resultCode(cause)) {
    case FULL:
      return unavailable(`the disk that holds ${path} is full. Nothing is lost: free some space, and work goes on`);
    case IOERR:
      return unavailable(`the disk that holds ${path} is full or failing (${messageOf(cause)})`);
    case BUSY:
      return unavailable(`another program holds a lock on ${path}`);
    case CORRUPT:
    case NOTADB:
      return corruptError(path, cause);
    case READONLY:
    case CANTOPEN:
      return unwritableError(path, cause);
    case TOOBIG:
      return new HeadwayError('TooLarge', 'the object is too large for SQLite', { cause });
    default:
      return cause;
  }
}
