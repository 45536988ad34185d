import { expect, test } from 'vitest';
import { describeHistoryMigrations } from '@/testing/contracts/history-migrations';
import { temporaryFolder } from '@/testing/folder';
import { openDataFile } from '../sql/data-file';
import { SQLITE, sql } from '../sql/sql';
import { openHistoryFile } from './sqlite-client';

const insert = (id) => sql`INSERT INTO runs VALUES (${id}, '', '', '')`;
const idsIn = async (client) => (await client.read(sql`SELECT id FROM runs ORDER BY id`)).map(({ id }) => id);

test('of writes that come together, one that fails stores nothing and the others are stored', async () => {
  const client = openHistoryFile(temporaryFolder());
  const writes = [client.write(insert('a')), client.write(insert('b'), insert('a')), client.write(insert('c'))];
  expect((await Promise.allSettled(writes)).map(({ status }) => status)).toEqual([
    'fulfilled',
    'rejected',
    'fulfilled',
  ]);
  expect(await idsIn(client)).toEqual(['a', 'c']);
  await client.close();
});

test('closing stores the writes that are waiting', async () => {
  const folder = temporaryFolder();
  const client = openHistoryFile(folder);
  await Promise.all([client.write(insert('a')), client.close()]);
  const reopened = openHistoryFile(folder);
  expect(await idsIn(reopened)).toEqual(['a']);
  await reopened.close();
});

describeHistoryMigrations(SQLITE, async (script) => {
  const folder = temporaryFolder();
  openDataFile(folder, 'history', [script]).close();
  return openHistoryFile(folder);
});
