// A lock lasts for one transaction, so it needs no table, ends with a crash, and works through PgBouncer.
import type { ReceiverLocks } from '@/controller/ports/notifier';
import type { Postgres } from '../database/postgres';
import { sql } from '../sql/sql';

/** Longer than an attempt to send. A replica that is cut off holds up a receiver for this long. */
const BEGIN = "BEGIN READ ONLY; SET LOCAL idle_in_transaction_session_timeout = '90s'";

/** `schema` is that of the deliveries. `postgres` must not be the history's own, whose connections the work needs. */
export function postgresReceiverLocks(postgres: Postgres, schema: string): ReceiverLocks {
  return {
    tryWith: (receiver, work) =>
      postgres.transaction(BEGIN, async (query) => {
        const [row] = await query(
          sql`SELECT pg_try_advisory_xact_lock(hashtext(${schema}), hashtext(${receiver})) AS is_taken`,
        );
        return row?.is_taken ? work() : undefined;
      }),
    close: () => postgres.close(),
  };
}
