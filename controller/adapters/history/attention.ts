import { type Clock, every } from '@/controller/base/clock';
import type { AttentionChange, AttentionStore, ScheduleRecord } from '@/controller/ports/attention';
import type { Episode } from '@/lib/attention/concern';
import type { Delivery } from '@/lib/attention/notice';
import { Emitter, type Unsubscribe } from '@/lib/base/emitter';
import { insertion, join, type Sql, type SqlRow, sql } from '../sql/sql';
import type { SqlClient } from './copies';

const POLL_MS = 1000;

function deliveryOf({ id, receiver, created_ms, progress, notice }: SqlRow): Delivery {
  const stored = { id, receiver, createdMs: Number(created_ms), notice: JSON.parse(String(notice)) };
  return { ...stored, ...JSON.parse(String(progress)) };
}

function addDelivery({ id, receiver, createdMs, notice, ...progress }: Delivery, place: number): Sql {
  const texts = { progress: JSON.stringify(progress), notice: JSON.stringify(notice) };
  const row = { id, receiver, state: progress.state, created_ms: createdMs, place, ...texts };
  return sql`INSERT INTO deliveries ${insertion(row)} ON CONFLICT DO NOTHING`;
}

export class SqlAttention implements AttentionStore {
  private readonly changes = new Emitter<void>();
  /** Every open dashboard asks for these at each change. */
  private cached?: { readonly episodes: Promise<readonly Episode[]>; readonly readMs: number };

  /** `isShared`: other processes write to the database too, and only polling shows it. */
  constructor(
    private readonly client: () => SqlClient,
    private readonly clock: Clock,
    private readonly isShared: boolean,
  ) {}

  episodes(): Promise<readonly Episode[]> {
    const nowMs = this.clock.now();
    if (this.cached && (!this.isShared || Math.abs(nowMs - this.cached.readMs) < POLL_MS)) return this.cached.episodes;
    const episodes = this.read(sql`SELECT body, seen_by FROM episodes`).then(
      (rows) => rows.map((row) => ({ ...JSON.parse(String(row.body)), seenBy: row.seen_by ?? undefined })),
      (error) => {
        this.cached = undefined;
        throw error;
      },
    );
    this.cached = { episodes, readMs: nowMs };
    return episodes;
  }

  async schedules(): Promise<ScheduleRecord[]> {
    return (await this.read(sql`SELECT body FROM schedule_records`)).map(({ body }) => JSON.parse(String(body)));
  }

  async checkedMs(): Promise<number | undefined> {
    const [row] = await this.read(sql`SELECT checked_ms FROM attention_checked`);
    return row && Number(row.checked_ms);
  }

  commit(change: AttentionChange): Promise<void> {
    const {
      episodes = [],
      clearedIds = [],
      deliveries = [],
      schedules = [],
      deletedScheduleUids = [],
      checkedMs,
    } = change;
    const checked = checkedMs === undefined ? [] : [checkedMs];
    return this.write([
      ...episodes.map(
        (episode) => sql`INSERT INTO episodes (id, body) VALUES (${episode.id}, ${JSON.stringify(episode)})
          ON CONFLICT (id) DO UPDATE SET body = excluded.body`,
      ),
      ...clearedIds.map((id) => sql`DELETE FROM episodes WHERE id = ${id}`),
      ...deliveries.map(addDelivery),
      ...schedules.map(
        (record) => sql`INSERT INTO schedule_records VALUES (${record.uid}, ${JSON.stringify(record)})
          ON CONFLICT (uid) DO UPDATE SET body = excluded.body`,
      ),
      ...deletedScheduleUids.map((uid) => sql`DELETE FROM schedule_records WHERE uid = ${uid}`),
      ...checked.map(
        (ms) =>
          sql`INSERT INTO attention_checked VALUES (1, ${ms}) ON CONFLICT (id) DO UPDATE SET checked_ms = excluded.checked_ms`,
      ),
    ]);
  }

  markSeen(ids: readonly string[], by: string | undefined): Promise<void> {
    return this.write(ids.map((id) => sql`UPDATE episodes SET seen_by = ${by ?? null} WHERE id = ${id}`));
  }

  async pending(receiver: string, limit: number): Promise<Delivery[]> {
    const waiting = sql`state = 'pending' AND receiver = ${receiver}`;
    return (
      await this.read(sql`SELECT * FROM deliveries WHERE ${waiting} ORDER BY created_ms, place LIMIT ${limit}`)
    ).map(deliveryOf);
  }

  async countPending(): Promise<ReadonlyMap<string, number>> {
    const rows = await this.read(
      sql`SELECT receiver, count(*) AS total FROM deliveries WHERE state = 'pending' GROUP BY receiver`,
    );
    return new Map(rows.map(({ receiver, total }) => [String(receiver), Number(total)]));
  }

  async latestDeliveries(limit: number): Promise<Delivery[]> {
    return (await this.read(sql`SELECT * FROM deliveries ORDER BY created_ms DESC, place DESC LIMIT ${limit}`)).map(
      deliveryOf,
    );
  }

  updateDeliveries(ids: readonly string[], progress: Parameters<AttentionStore['updateDeliveries']>[1]): Promise<void> {
    const values = sql`state = ${progress.state}, progress = ${JSON.stringify(progress)}`;
    return this.write([sql`UPDATE deliveries SET ${values} WHERE id IN (${join(ids, ', ')})`]);
  }

  deleteDeliveriesBefore(createdMs: number): Promise<void> {
    return this.write([sql`DELETE FROM deliveries WHERE created_ms < ${createdMs}`]);
  }

  watch(listener: () => void): Unsubscribe {
    const unsubscribe = this.changes.subscribe(listener);
    const stopPolling = this.isShared ? every(this.clock, POLL_MS, listener) : undefined;
    return () => {
      unsubscribe();
      stopPolling?.();
    };
  }

  private async read(query: Sql): Promise<SqlRow[]> {
    return this.client().read(query);
  }

  private async write(statements: readonly Sql[]): Promise<void> {
    if (statements.length === 0) return;
    try {
      await this.client().write(...statements);
    } finally {
      // A write that failed may have been stored all the same.
      this.cached = undefined;
    }
    this.changes.emit();
  }
}
