import type { LogArchive } from '@/controller/ports/logs';
import { sql } from '../sql/sql';
import type { SqlClient } from './copies';

export function sqlLogArchive(client: SqlClient): LogArchive {
  return {
    put: ({ run, nodeId, epoch }, packed) =>
      client.write(sql`INSERT INTO logs VALUES (${run.uid}, ${nodeId}, ${epoch}, ${packed}) ON CONFLICT DO NOTHING`),
    async get({ run, nodeId, epoch }) {
      const [row] = await client.read(
        sql`SELECT packed FROM logs WHERE run_uid = ${run.uid} AND node_id = ${nodeId} AND epoch = ${epoch}`,
      );
      return row && String(row.packed);
    },
    deleteFiles: ({ uid }) => client.write(sql`DELETE FROM logs WHERE run_uid = ${uid}`),
  };
}
