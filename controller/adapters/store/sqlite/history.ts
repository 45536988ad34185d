import type { History } from '@/controller/ports/history';
import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { IndexedHistory, KEPT } from '../../history/indexed-history';
import { type Sql, sql } from '../../sql/sql';
import type { StoreParts } from './parts';

/** The history of a local store is the store's own rows, so nothing is copied and no crash comes between the two. */
export class SqliteHistory extends IndexedHistory implements History {
  constructor(private readonly parts: StoreParts) {
    super(parts.index, async (query) => parts.database.all(query));
  }

  async get(uid: string): Promise<Run | undefined> {
    return (await this.parts.tables.load(keptAs(uid)))?.run;
  }

  retiredNodes(uid: string): Promise<RunNode[]> {
    return this.parts.tables.retiredNodes(keptAs(uid));
  }

  delete(uid: string): Promise<void> {
    const { committer, tables } = this.parts;
    return committer.commitInSlices(() => tables.drop(uid, 'kept'));
  }
}

function keptAs(uid: string): Sql {
  return sql`uid = ${uid} AND ${KEPT}`;
}
