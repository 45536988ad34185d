import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { RunNode } from '@/lib/model/node';
import type { Run, RunHead } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';

const RECENT_RUNS = 100;

/** Runs by key. Those that have ended and were not asked for lately are kept compressed, at a fraction of the memory. */
export class CompressedRunCache {
  private readonly runs = new Map<string, Run | string>();
  /** Ended runs that are not compressed. */
  private readonly recent = new LRUCache<string, Run>({
    max: RECENT_RUNS,
    dispose: (run, key, reason) => reason === 'evict' && this.runs.set(key, compress(run)),
  });

  get(key: string): Run | undefined {
    const kept = this.runs.get(key);
    const run = typeof kept === 'string' ? decompress(kept) : kept;
    if (run) this.set(key, run);
    return run;
  }

  set(key: string, run: Run): void {
    this.runs.set(key, run);
    if (run.status.finishedMs === undefined) this.recent.delete(key);
    else this.recent.set(key, run);
  }

  delete(key: string): void {
    this.runs.delete(key);
    this.recent.delete(key);
  }
}

/** As text, because a small Buffer keeps all of zlib's larger one alive. */
function compress(run: Run): string {
  return deflateRawSync(stringifyJson({ ...run, nodes: [...run.nodes.all()] }), { level: 1 }).toString('latin1');
}

function decompress(compressed: string): Run {
  const run: RunHead & { nodes: RunNode[] } = parseJson(inflateRawSync(Buffer.from(compressed, 'latin1')).toString());
  return { ...run, nodes: NodeTree.of(run.nodes) };
}
