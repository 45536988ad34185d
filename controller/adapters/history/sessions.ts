import type { SessionStore } from '@/controller/ports/sessions';
import { sql } from '../sql/sql';
import type { SqlClient } from './copies';

/** In the history's database, so that every replica knows every session. */
export function sqlSessions(client: SqlClient): SessionStore {
  return {
    async get(id) {
      const [row] = await client.read(sql`SELECT sealed FROM sessions WHERE id = ${id}`);
      return row && String(row.sealed);
    },
    put: (id, sealed, expiresMs) => client.write(sql`INSERT INTO sessions VALUES (${id}, ${sealed}, ${expiresMs})`),
    delete: (id) => client.write(sql`DELETE FROM sessions WHERE id = ${id}`),
    deleteExpired: (nowMs) => client.write(sql`DELETE FROM sessions WHERE expires_ms < ${nowMs}`),
  };
}
