// Attach mode keeps its history in the data folder, and cluster mode may keep it in PostgreSQL. What the first has
// gathered, and what was deleted from it, must still hold after the switch.
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { insertion, raw, type SqlRow, sql } from '../sql/sql';
import { CopiedHistory, type SqlClient } from './copies';
import { openHistoryFile } from './sqlite-client';

const PAGE_SIZE = 100;

/** Moves the data folder's history, if there is one, into `shared`. The file stays, under another name. */
export async function adoptHistoryFile(dataDir: string, shared: SqlClient): Promise<void> {
  const path = join(dataDir, 'history.db');
  if (!existsSync(path)) return;
  const file = openHistoryFile(dataDir);
  try {
    await carryOver(file, shared);
  } finally {
    await file.close();
  }
  // Or what is deleted from now on would come back at each start.
  await rename(path, `${path}.moved`);
}

/** Copies the runs and logs that `to` lacks. It can be interrupted and repeated. */
async function carryOver(from: SqlClient, to: SqlClient): Promise<void> {
  for (let after = ''; ; ) {
    const page = await from.read(sql`SELECT * FROM run_index WHERE uid > ${after} ORDER BY uid LIMIT ${PAGE_SIZE}`);
    if (page.length === 0) return;
    for (const indexed of page) await carryRun(indexed, from, to);
    after = String(page.at(-1)?.uid);
  }
}

async function carryRun(indexed: SqlRow, from: SqlClient, to: SqlClient): Promise<void> {
  const [uid, history] = [String(indexed.uid), new CopiedHistory(to)];
  if (await history.wasDeleted(uid)) return;
  const rowsByTable = {
    run_index: [indexed],
    runs: await from.read(sql`SELECT * FROM runs WHERE id = ${uid}`),
    logs: await from.read(sql`SELECT * FROM logs WHERE run_uid = ${uid}`),
  };
  await to.write(
    ...Object.entries(rowsByTable).flatMap(([table, rows]) =>
      rows.map((row) => sql`INSERT INTO ${raw(table)} ${insertion(row)} ON CONFLICT DO NOTHING`),
    ),
  );
  // `to` may have made its own copy from the run's object.
  if (!indexed.kept) await history.delete(uid);
}
