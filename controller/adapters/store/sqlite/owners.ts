import type { StoredMeta } from '@/lib/model/objects';
import type { Database } from '../../sql/database';
import { sql } from '../../sql/sql';
import type { Commit } from './committer';

/** Deletes the object with this uid, if it is of the collector's kind. */
export type GarbageCollector = (uid: string, commit: Commit) => void;

/** Kubernetes' garbage collection: an object is deleted when the last of its owners goes. */
export class Owners {
  private readonly collectors: GarbageCollector[] = [];

  constructor(private readonly database: Database) {}

  addCollector(collector: GarbageCollector): void {
    this.collectors.push(collector);
  }

  record({ uid, ownerReferences = [] }: StoredMeta): void {
    this.database.run(sql`DELETE FROM owners WHERE uid = ${uid}`);
    for (const owner of ownerReferences) {
      this.database.run(sql`INSERT OR IGNORE INTO owners (uid, owner_uid) VALUES (${uid}, ${owner.uid})`);
    }
  }

  /** Call when an object is deleted: collects its orphaned dependents. */
  release(uid: string, commit: Commit): void {
    const owned = this.database.all<{ uid: string }>(sql`SELECT uid FROM owners WHERE owner_uid = ${uid}`);
    this.database.run(sql`DELETE FROM owners WHERE uid = ${uid} OR owner_uid = ${uid}`);
    for (const dependent of owned) {
      if (this.hasOwner(dependent.uid)) continue;
      for (const collect of this.collectors) collect(dependent.uid, commit);
    }
  }

  private hasOwner(uid: string): boolean {
    const owner = this.database.first(sql`
      SELECT 1 FROM owners WHERE owners.uid = ${uid} AND (
        EXISTS (SELECT 1 FROM objects WHERE objects.uid = owner_uid) OR
        EXISTS (SELECT 1 FROM run_index WHERE run_index.uid = owner_uid AND live = 1))`);
    return owner !== undefined;
  }
}
