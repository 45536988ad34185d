import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import type { History } from './history';
import type { RunId } from './runner';
import type { RunStore } from './store';

/**
 * Live and historical runs as one collection, for what people read. Controllers and actions use the `RunStore`.
 * A name means the run that has it now, or else the last one that had it. To a watcher, a run that passes into the
 * history is `changed`; only one that can no longer be read is `deleted`.
 */
export interface AllRuns extends Pick<RunStore, 'list' | 'count' | 'countBy' | 'watch'> {
  get(key: RunKey): Promise<Run | undefined>;
  retiredNodes(key: RunKey): Promise<RunNode[]>;
  readonly history: History;
  /** Deletes the run for good: its object, its history, its logs and its artifacts. */
  purge(id: RunId): Promise<void>;
  /** Takes the run out of the history. If it has no object, that is the end of it and of its files. */
  unarchive(id: RunId): Promise<void>;
  /** For a run whose object has just gone: deletes its files, unless it lives on in the history. */
  deleteFilesUnlessKept(id: RunId): Promise<void>;
}
