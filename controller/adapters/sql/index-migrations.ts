// Changes to `run_index` that the store and the history both make. A released one is never edited.
import type { Dialect } from './sql';

/** Adds what lists sort by, and the scope of each template. `integer` is the type of a 64-bit column. */
export function sortColumnsMigration({ jsonInteger }: Dialect, integer: string): string {
  const field = (name: string): string => jsonInteger('summary', name);
  return `
    ALTER TABLE run_index ADD COLUMN started_ms ${integer} NOT NULL DEFAULT 0;
    ALTER TABLE run_index ADD COLUMN ran_before_ms ${integer} NOT NULL DEFAULT 0;
    ALTER TABLE run_index ADD COLUMN templates TEXT NOT NULL DEFAULT '';
    UPDATE run_index SET
      started_ms = coalesce(${field('startedMs')}, ${field('createdMs')}),
      ran_before_ms = coalesce(${field('ranBeforeMs')}, 0),
      templates = '\n' || coalesce(
        CASE WHEN summary LIKE '%"clusterScope":true%' THEN 'cluster/' ELSE 'namespaced/' END || template, ''
      ) || '\n'
    FROM runs WHERE runs.id = run_id;
    ALTER TABLE run_index DROP COLUMN template;`;
}

/** Runs that agree in these, and were created on the same day, are a group. */
const GROUP_COLUMNS = ['live', 'kept', 'phase', 'namespace', 'templates', 'labels'];

/** SQLite only: the tables and indexes that `SqliteRunIndex` reads, and the triggers that keep them true. */
export function runGroupsMigration(): string {
  const key = `day, ${GROUP_COLUMNS.join(', ')}`;
  const keyOf = (row: string): string =>
    `substr(${row}.position, 1, 5), ${GROUP_COLUMNS.map((column) => `${row}.${column}`).join(', ')}`;
  const groupOf = (row: string): string => `(SELECT id FROM run_groups WHERE (${key}) = (${keyOf(row)}))`;
  const enter = (row: string, from = ''): string =>
    `INSERT INTO run_groups (${key}, runs) SELECT ${keyOf(row)}, 1 ${from} WHERE TRUE
        ON CONFLICT DO UPDATE SET runs = runs + 1;`;
  const leave = `UPDATE run_groups SET runs = runs - 1 WHERE id = ${groupOf('old')};
      DELETE FROM run_groups WHERE id = ${groupOf('old')} AND runs = 0;`;
  const memberOf = (row: string): string =>
    `group_id = ${groupOf(row)} AND position = ${row}.position AND uid = ${row}.uid`;
  const addWords = `INSERT INTO run_words (rowid, search)
        SELECT id, ' ' || new.search || ' ' FROM run_members WHERE ${memberOf('new')}`;
  const dropWords = `INSERT INTO run_words (run_words, rowid, search)
        SELECT 'delete', id, ' ' || old.search || ' ' FROM run_members WHERE ${memberOf('old')}`;
  return `
    -- A day is the first five digits of a position, which last for about 28 hours.
    CREATE TABLE run_groups (
      id INTEGER PRIMARY KEY,
      runs INTEGER NOT NULL,
      day TEXT NOT NULL,
      live INTEGER NOT NULL,
      kept INTEGER NOT NULL,
      phase TEXT NOT NULL,
      namespace TEXT NOT NULL,
      templates TEXT NOT NULL,
      labels TEXT NOT NULL,
      UNIQUE (${key})
    ) STRICT;
    ${enter('run', 'FROM run_index AS run')}

    CREATE TABLE run_members (
      id INTEGER PRIMARY KEY,
      group_id INTEGER NOT NULL,
      position TEXT NOT NULL,
      uid TEXT NOT NULL
    ) STRICT;
    INSERT INTO run_members (group_id, position, uid) SELECT ${groupOf('run')}, position, uid FROM run_index AS run;
    CREATE INDEX run_members_by_group ON run_members (group_id, position);

    -- Which members have each three characters in their column \`search\`.
    CREATE VIRTUAL TABLE run_words USING fts5 (
      search, content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'
    );
    INSERT INTO run_words (rowid, search)
      SELECT member.id, ' ' || search || ' ' FROM run_members AS member CROSS JOIN run_index AS run
      ON run.live IN (0, 1) AND run.position = member.position AND +run.uid = member.uid;

    CREATE TRIGGER run_index_inserted AFTER INSERT ON run_index BEGIN
      ${enter('new')}
      INSERT INTO run_members (group_id, position, uid) VALUES (${groupOf('new')}, new.position, new.uid);
      ${addWords};
    END;
    CREATE TRIGGER run_index_updated AFTER UPDATE ON run_index
    WHEN (${keyOf('old')}, old.position, old.search) <> (${keyOf('new')}, new.position, new.search) BEGIN
      ${dropWords} AND old.search <> new.search;
      ${enter('new')}
      UPDATE run_members SET group_id = ${groupOf('new')}, position = new.position WHERE ${memberOf('old')};
      ${leave}
      ${addWords} AND old.search <> new.search;
    END;
    CREATE TRIGGER run_index_deleted AFTER DELETE ON run_index BEGIN
      ${dropWords};
      DELETE FROM run_members WHERE ${memberOf('old')};
      ${leave}
    END;

    DROP INDEX IF EXISTS run_index_expiring;
    CREATE INDEX run_index_by_expiry ON run_index (expires_ms) WHERE live = 1 AND expires_ms IS NOT NULL;
    ${SORT_INDEXES}`;
}

export const SORT_INDEXES = `
    CREATE INDEX run_index_by_started ON run_index (started_ms);
    CREATE INDEX run_index_by_duration ON run_index ((coalesce(finished_ms, 9999999999999) - started_ms + ran_before_ms));`;
