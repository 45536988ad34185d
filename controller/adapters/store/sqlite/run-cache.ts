import { keyText, type ObjectKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { RunRecord } from './run-tables';

const ENDED_RUN_LIMIT = 32;
const ENDED_NODE_LIMIT = 25_000;

/** Every open run that has been read, and the ended runs that were used last. */
export class RunCache {
  private readonly open = new Map<string, RunRecord>();
  /** The one that was used longest ago comes first. */
  private readonly ended = new Map<string, RunRecord>();
  private endedNodes = 0;

  get(key: ObjectKey): RunRecord | undefined {
    const ended = this.ended.get(keyText(key));
    if (ended) this.set(ended);
    return ended ?? this.open.get(keyText(key));
  }

  set(record: RunRecord): void {
    const { metadata, status, nodes } = record.run;
    this.delete(metadata);
    if (!hasEnded(status.phase)) {
      this.open.set(keyText(metadata), record);
      return;
    }
    this.endedNodes += nodes.size;
    for (const oldest of this.ended.values()) {
      if (this.ended.size < ENDED_RUN_LIMIT && this.endedNodes <= ENDED_NODE_LIMIT) break;
      this.delete(oldest.run.metadata);
    }
    this.ended.set(keyText(metadata), record);
  }

  delete(key: ObjectKey): void {
    const text = keyText(key);
    this.endedNodes -= this.ended.get(text)?.run.nodes.size ?? 0;
    this.ended.delete(text);
    this.open.delete(text);
  }
}
