// Queries on SQLite's indexes. Each gives the positions of all runs that match a filter, and perhaps of others.
import { searchWords } from '@/lib/model/run-filter';
import type { RunFilter } from '@/lib/model/run-query';
import { type Sql, sql } from './sql';

/** Each is a list of runs to read, and a few narrow a search down as well as all of them. */
const MAX_TRIGRAMS = 12;

export function candidatesByKey({ uids, name, expiresBeforeMs }: RunFilter): Sql[] {
  const runs = sql`SELECT position FROM run_index WHERE`;
  return [
    uids && sql`${runs} uid IN (SELECT value FROM json_each(${JSON.stringify(uids)}))`,
    name !== undefined && sql`${runs} name = ${name}`,
    expiresBeforeMs !== undefined &&
      sql`SELECT position FROM run_index INDEXED BY run_index_by_expiry
        WHERE live = 1 AND expires_ms < ${Math.ceil(expiresBeforeMs)}`,
  ].filter((query) => typeof query === 'object');
}

/** A run's searchable text has its name, and the words of its parameters' values between spaces. */
export function candidatesByWords({ text, namePrefix, parameters = {} }: RunFilter): Sql | undefined {
  const values = searchWords(Object.values(parameters).join(' ')).map((word) => ` ${word} `);
  const trigrams = new Set([...values, ...searchWords(text), ...searchWords(namePrefix)].flatMap(trigramsOf));
  if (trigrams.size === 0) return undefined;
  const query = [...trigrams]
    .slice(0, MAX_TRIGRAMS)
    .map((trigram) => `"${trigram.replaceAll('"', '""')}"`)
    .join(' AND ');
  return sql`SELECT position FROM run_words CROSS JOIN run_members ON id = run_words.rowid WHERE run_words MATCH ${query}`;
}

/** From its end, where names and values differ most. */
function trigramsOf(word: string): string[] {
  const characters = Array.from(word);
  const trigrams: string[] = [];
  for (let end = characters.length; end >= 3; end -= trigrams.length < 2 ? 1 : 3)
    trigrams.push(characters.slice(end - 3, end).join(''));
  return trigrams;
}
