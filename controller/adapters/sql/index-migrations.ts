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
