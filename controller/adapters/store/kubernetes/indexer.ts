import type { Log } from '@/controller/base/log';
import type { RunEvent } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { messageOf } from '@/lib/model/json';
import { keyText } from '@/lib/model/objects';
import type { Run } from '@/lib/model/run';
import { type RunSummary, summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import type { DecodedRun } from './codec';
import { CompressedRunCache } from './compressed-run-cache';

/** The runs in memory. They change only through `record`, so listeners see every change. */
export class RunIndexer<CodecState> {
  private readonly cache = new CompressedRunCache();
  private readonly entries = new Map<string, { readonly summary: RunSummary; readonly codecState: CodecState }>();
  private readonly events = new Emitter<RunEvent>((error) =>
    this.log.error({ error: messageOf(error) }, 'a store listener failed'),
  );

  constructor(private readonly log: Log) {}

  get(key: string): DecodedRun<CodecState> | undefined {
    const run = this.cache.get(key);
    const entry = this.entries.get(key);
    return run && entry && { run, codecState: entry.codecState };
  }

  summary(key: string): RunSummary | undefined {
    return this.entries.get(key)?.summary;
  }

  summaries(): RunSummary[] {
    return [...this.entries.values()].map(({ summary }) => summary);
  }

  record(event: RunEvent, codecState: CodecState): void {
    const key = keyText(event.run.metadata);
    if (event.type === 'deleted') {
      this.cache.delete(key);
      this.entries.delete(key);
    } else {
      this.cache.set(key, event.run);
      this.entries.set(key, { summary: summarizeAny(event.run), codecState });
    }
    this.events.emit(event);
  }

  watch(listener: (event: RunEvent) => void): Unsubscribe {
    return this.events.subscribe(listener);
  }
}

/** kubectl can store any spec. Such a run is still listed, and the engine says what is wrong with it. */
function summarizeAny(run: Run): RunSummary {
  try {
    return summarize(run);
  } catch {
    return summarize({ ...run, spec: {}, frozen: {}, nodes: NodeTree.empty });
  }
}
