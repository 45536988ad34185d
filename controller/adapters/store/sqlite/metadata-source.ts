import { randomUUID } from 'node:crypto';
import type { Clock } from '@/controller/base/clock';
import { randomSuffix } from '@/controller/base/generated-name';
import { UID_TAIL_LENGTH } from '@/lib/model/run-order';
import type { Database } from '../../sql/database';
import { sql } from '../../sql/sql';
import type { MetadataSource } from '../rules';

export class SqliteMetadataSource implements MetadataSource {
  private version: number;
  private lastUidTail = 0;

  constructor(
    private readonly database: Database,
    private readonly clock: Pick<Clock, 'now'>,
  ) {
    this.version = Number(database.first(sql`SELECT resource_version FROM counter`)?.resource_version);
  }

  now(): number {
    return this.clock.now();
  }

  /** Random, with an increasing suffix that orders the runs created in one second: see `listPosition`. */
  uid(): string {
    this.lastUidTail = Math.max(this.lastUidTail + 1, Math.floor(this.now()));
    return randomUUID().slice(0, -UID_TAIL_LENGTH) + this.lastUidTail.toString(16).padStart(UID_TAIL_LENGTH, '0');
  }

  nameSuffix(): string {
    return randomSuffix();
  }

  /** Call it inside the transaction that uses it. One that is rolled back leaves a gap, which does no harm. */
  resourceVersion(): string {
    this.version += 1;
    this.database.run(sql`UPDATE counter SET resource_version = ${this.version}`);
    return String(this.version);
  }
}
