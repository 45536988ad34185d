import type { Database } from '../../sql/database';
import type { RunIndex } from '../../sql/run-index';
import type { MetadataSource } from '../rules';
import type { Committer } from './committer';
import type { Owners } from './owners';
import type { RunTables } from './run-tables';

/** What the stores of objects and of runs share. */
export interface StoreParts {
  readonly database: Database;
  readonly index: RunIndex;
  readonly committer: Committer;
  readonly tables: RunTables;
  readonly source: MetadataSource;
  readonly owners: Owners;
}
