// Entries have Argo's format, so a cache can be shared with it.

import { parseDurationMs } from '@/lib/language/duration';
import { wasAltered } from '@/lib/model/intervention';
import { isRecord } from '@/lib/model/json';
import { parseJson } from '@/lib/model/json-text';
import type { RunNode } from '@/lib/model/node';
import type { Memoize, Outputs } from '@/lib/model/template';
import { toTimestamp } from '@/lib/model/time';
import type { Pass } from './pass';
import { type Done, NodeFault } from './types';

const CONFIG_MAP_KEY = /^[-._a-zA-Z0-9]{1,253}$/;

function readEntry(text: string | undefined): { outputs?: Outputs; createdMs: number } | undefined {
  try {
    const entry: unknown = parseJson(text ?? '');
    if (!isRecord(entry)) return undefined;
    const outputs = isRecord(entry.outputs) ? entry.outputs : undefined;
    return { outputs, createdMs: Date.parse(String(entry.creationTimestamp)) };
  } catch {
    // An entry that cannot be read is a miss, and the step's result will replace it.
    return undefined;
  }
}

/** Notes on the node whether its result is cached, and if so gives it. `memoize` has its tags filled in. */
export function recallResult(pass: Pass, node: RunNode, { key, maxAge, cache }: Memoize): Done | undefined {
  if (!CONFIG_MAP_KEY.test(key)) {
    throw new NodeFault(
      `memoize key '${key}' may have only letters, digits, '-', '_' and '.', and at most 253 of them`,
    );
  }
  const cacheName = cache.configMap.name;
  const fresh = pass.memos.findLast((memo) => memo.cacheName === cacheName && memo.key === key);
  const entry = readEntry(fresh?.text ?? pass.library.configMapValue(cacheName, key));
  const hit = entry !== undefined && (!maxAge || pass.nowMs - entry.createdMs <= parseDurationMs(maxAge));
  pass.update(node.id, { memo: { hit, key, cacheName } });
  // A retry may have kept results inside it.
  if (hit) for (const { id } of pass.nodes.children(node.id)) pass.remove(id);
  return hit ? { phase: 'Succeeded', outputs: entry.outputs } : undefined;
}

export function rememberResult(pass: Pass, { id, phase, memo, outputs }: RunNode): void {
  if (phase !== 'Succeeded' || !memo || memo.hit) return;
  if ([pass.node(id), ...pass.nodes.descendants(id)].some(wasAltered)) return;
  const now = toTimestamp(pass.nowMs);
  const text = JSON.stringify({ nodeID: id, outputs, creationTimestamp: now, lastHitTimestamp: now });
  pass.memos.push({ cacheName: memo.cacheName, key: memo.key, text });
}
