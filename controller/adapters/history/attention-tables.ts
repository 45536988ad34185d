/** A migration of the history's database, and the first of the file that stands in where there is none. */
export const ATTENTION_TABLES = `
  CREATE TABLE episodes (id TEXT PRIMARY KEY, body TEXT NOT NULL, seen_by TEXT);
  CREATE TABLE schedule_records (uid TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE attention_checked (id INTEGER PRIMARY KEY, checked_ms BIGINT NOT NULL);

  -- place orders the deliveries of one moment.
  CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    receiver TEXT NOT NULL,
    state TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    place INTEGER NOT NULL,
    progress TEXT NOT NULL,
    notice TEXT NOT NULL
  );
  CREATE INDEX deliveries_by_time ON deliveries (created_ms, place);
  CREATE INDEX deliveries_pending ON deliveries (receiver, created_ms, place) WHERE state = 'pending';`;
