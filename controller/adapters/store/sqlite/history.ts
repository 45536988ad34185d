import type { History } from '@/controller/ports/history';
import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { IndexedHistory, KEPT } from '../../history/indexed-history';
import type { Database } from '../../sql/database';
import type { RunIndex } from '../../sql/run-index';
import { sql } from '../../sql/sql';
import { RunTables } from './run-tables';

/** The history of a local store is the store's own rows, so nothing is copied and no crash comes between the two. */
export class SqliteHistory extends IndexedHistory implements History {
  private readonly tables: RunTables;

  constructor(
    private readonly database: Database,
    index: RunIndex,
  ) {
    super(index, async (query) => database.all(query));
    this.tables = new RunTables(database);
  }

  async get(uid: string): Promise<Run | undefined> {
    const id = this.idOf(uid);
    return id === undefined ? undefined : this.tables.read(id).run;
  }

  async retiredNodes(uid: string): Promise<RunNode[]> {
    const id = this.idOf(uid);
    return id === undefined ? [] : this.tables.retiredNodes(id);
  }

  async delete(uid: string): Promise<void> {
    this.database.transaction(() => this.tables.drop(uid, 'kept'));
  }

  private idOf(uid: string): number | undefined {
    return this.tables.findId(sql`uid = ${uid} AND ${KEPT}`);
  }
}
