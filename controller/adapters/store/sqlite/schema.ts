import { runGroupsMigration, sortColumnsMigration } from '../../sql/index-migrations';
import { SQLITE } from '../../sql/sql';

/** In order. A migration that has been released is never edited: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE counter (resource_version INTEGER NOT NULL) STRICT;
  INSERT INTO counter VALUES (0);

  -- Every kind but Workflow.
  CREATE TABLE objects (
    kind TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    uid TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, namespace, name)
  ) STRICT;

  -- Owner references, of objects and of runs.
  CREATE TABLE owners (
    uid TEXT NOT NULL,
    owner_uid TEXT NOT NULL,
    PRIMARY KEY (uid, owner_uid)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX owners_by_owner ON owners (owner_uid);

  -- The part of a run that every write changes.
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    summary TEXT NOT NULL,
    metadata TEXT NOT NULL,
    status TEXT NOT NULL
  ) STRICT;

  -- Its spec, and what it froze: large, and seldom changed.
  CREATE TABLE run_parts (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    part TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run_id, part)
  ) STRICT;

  CREATE TABLE nodes (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
  ) STRICT;

  CREATE TABLE retired_nodes (
    sequence INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX retired_nodes_by_run ON retired_nodes (run_id);

  -- In list order, so that a search is one pass over neighbouring pages.
  -- live: the run has an object. kept: it is in the history. A run that is neither has no rows.
  CREATE TABLE run_index (
    position TEXT NOT NULL,
    live INTEGER NOT NULL,
    kept INTEGER NOT NULL,
    phase TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    uid TEXT NOT NULL UNIQUE,
    run_id INTEGER NOT NULL,
    finished_ms INTEGER,
    expires_ms INTEGER,
    template TEXT,
    labels TEXT NOT NULL,
    search TEXT NOT NULL,
    parameters TEXT NOT NULL,
    PRIMARY KEY (live, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX run_index_by_name ON run_index (name);
  CREATE INDEX run_index_open ON run_index (namespace, name) WHERE phase IN ('Pending', 'Running');
  CREATE INDEX run_index_expiring ON run_index (position) WHERE live = 1 AND expires_ms IS NOT NULL;
  `,
  `${sortColumnsMigration(SQLITE, 'INTEGER')}

  -- The templates that a run reached through a templateRef.
  UPDATE run_index SET templates = templates || used.lines FROM (
    SELECT id, group_concat(rtrim(scope, '/') || char(10), '') AS lines FROM (
      SELECT DISTINCT run_id AS id, rtrim(key, replace(key, '/', '')) AS scope
      FROM run_parts, json_each(body, '$.templates') WHERE part = 'frozen'
    ) GROUP BY id
  ) AS used WHERE used.id = run_id;
  `,
  runGroupsMigration(),
];

/** SQLite's name for the primary key of `run_index`. */
export const BY_POSITION = 'sqlite_autoindex_run_index_2';
