import { LRUCache } from 'lru-cache';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { RunRecord } from './run-tables';

const ENDED_RUN_LIMIT = 32;
const ENDED_NODE_LIMIT = 25_000;

/** Every open run that has been read, and the ended runs that were used last. */
export class RunCache {
  private readonly open = new Map<string, RunRecord>();
  private readonly ended = new LRUCache<string, RunRecord>({
    max: ENDED_RUN_LIMIT,
    maxSize: ENDED_NODE_LIMIT,
    // lru-cache rejects a size of zero, and would not hold a run that exceeds the limit by itself.
    sizeCalculation: ({ run }) => Math.min(Math.max(run.nodes.size, 1), ENDED_NODE_LIMIT),
  });

  get(key: ObjectKey): RunRecord | undefined {
    return this.ended.get(keyText(key)) ?? this.open.get(keyText(key));
  }

  set(record: RunRecord): void {
    const { metadata, status } = record.run;
    this.delete(metadata);
    (hasEnded(status.phase) ? this.ended : this.open).set(keyText(metadata), record);
  }

  delete(key: ObjectKey): void {
    this.ended.delete(keyText(key));
    this.open.delete(keyText(key));
  }
}
