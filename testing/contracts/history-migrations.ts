import { expect, test } from 'vitest';
import { CopiedHistory, historyMigrations, type SqlClient } from '@/controller/adapters/history/copies';
import { type Dialect, sql } from '@/controller/adapters/sql/sql';
import { listPosition } from '@/lib/model/run-order';
import type { RunQuery } from '@/lib/model/run-query';

const CREATED_MS = 1_798_188_306_000;

/** In the order of their creation. Neither their starts nor their durations are in that order. */
const RUNS = [
  { name: 'retried', startedMs: CREATED_MS + 9000, tookMs: 2000, template: { name: 'etl' } },
  { name: 'quick', startedMs: CREATED_MS + 1000, tookMs: 1000, template: { name: 'etl', clusterScope: true } },
  { name: 'slow', startedMs: CREATED_MS + 2000, tookMs: 3000, template: undefined },
];

function insertions(): string[] {
  return RUNS.flatMap(({ tookMs, ...fields }, index) => {
    const { name, startedMs, template } = fields;
    const run = { ...fields, uid: name, createdMs: CREATED_MS + index, finishedMs: startedMs + tookMs };
    return [
      `INSERT INTO runs VALUES ('${name}', '${JSON.stringify(run)}', '[]', '{}')`,
      `INSERT INTO run_index VALUES ('${listPosition(run)}', 0, 1, 'Succeeded', 'test', '${name}', '${name}', '${name}',
        ${run.finishedMs}, NULL, ${template ? `'${template.name}'` : 'NULL'}, '', '', '')`,
    ];
  });
}

/** `openAfter` runs a script of format 1 on an empty database, and then opens it as the product does. */
export function describeHistoryMigrations(dialect: Dialect, openAfter: (script: string) => Promise<SqlClient>): void {
  test('a history of format 1 keeps its runs, sorts them and finds them by template', async () => {
    const client = await openAfter([historyMigrations(dialect)[0], ...insertions()].join(';\n'));
    const history = new CopiedHistory(client);
    const names = async (query: Partial<RunQuery>): Promise<string[]> =>
      (await history.list({ ...query, limit: 9 })).runs.map(({ name }) => name);

    expect(await names({})).toEqual(['slow', 'quick', 'retried']);
    expect(await names({ order: { by: 'started', descending: false } })).toEqual(['quick', 'slow', 'retried']);
    expect(await names({ order: { by: 'duration', descending: false } })).toEqual(['quick', 'retried', 'slow']);
    expect(await names({ templates: ['namespaced/etl'] })).toEqual(['retried']);
    expect(await names({ templates: ['cluster/etl'] })).toEqual(['quick']);
    expect(await client.read(sql`SELECT 1 FROM logs`)).toEqual([]);
    await client.close();
  });
}
