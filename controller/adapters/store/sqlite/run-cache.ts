import { LRUCache } from 'lru-cache';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { RunRecord } from './run-tables';

const ENDED_RUN_LIMIT = 32;
const ENDED_NODE_LIMIT = 25_000;
const LARGE_RUN_NODES = 1000;

/** Every open run that has been read, and the ended runs that were used last. */
export class RunCache {
  private readonly open = new Map<string, RunRecord>();
  private readonly ended = new LRUCache<string, RunRecord>({
    max: ENDED_RUN_LIMIT,
    maxSize: ENDED_NODE_LIMIT,
    // lru-cache rejects a size of zero, and would not hold a run that exceeds the limit by itself.
    sizeCalculation: ({ run }) => Math.min(Math.max(run.nodes.size, 1), ENDED_NODE_LIMIT),
  });
  /** A large run soon loses its place above. It is not read again while a request or a page still holds it. */
  private readonly large = new LRUCache<string, WeakRef<Run>>({ max: ENDED_RUN_LIMIT });
  private readonly largeRecords = new WeakMap<Run, RunRecord>();

  get(key: ObjectKey): RunRecord | undefined {
    const text = keyText(key);
    const record = this.ended.get(text) ?? this.open.get(text);
    const held = record ? undefined : this.large.get(text)?.deref();
    return held ? this.largeRecords.get(held) : record;
  }

  set(record: RunRecord): void {
    const { metadata, status } = record.run;
    this.delete(metadata);
    (hasEnded(status.phase) ? this.ended : this.open).set(keyText(metadata), record);
    if (!hasEnded(status.phase) || record.run.nodes.size < LARGE_RUN_NODES) return;
    this.large.set(keyText(metadata), new WeakRef(record.run));
    this.largeRecords.set(record.run, record);
  }

  delete(key: ObjectKey): void {
    this.ended.delete(keyText(key));
    this.open.delete(keyText(key));
    this.large.delete(keyText(key));
  }
}
