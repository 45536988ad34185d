// A run's own state, as a journal of changes. The tail is in an annotation, so it is stored atomically with the status;
// when it outgrows that, it moves to chunks. A write's cost therefore depends on the tail, not on the run.

import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { inSlices } from '@/controller/base/slices';
import type { NodeId, RunNode } from '@/lib/model/node';
import type { ObjectKey } from '@/lib/model/objects';
import type { Run, RunPatch } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import type { ChunkRef, Chunks } from './chunks';
import { applyEntries, type Entries, entriesOf } from './entries';
import { pack, unpack } from './packing';

const MAX_SEGMENTS = 64;
/** The journal is compacted once it holds this many entries for each node that the run has. */
const MAX_ENTRIES_PER_NODE = 4;

const SEGMENTS = z.array(z.object({ prefix: z.string(), count: z.int().min(1).max(1000) }));

export const JOURNAL = z.object({
  /** Changes at each compaction. Between compactions, segments are only appended. */
  id: z.string(),
  segments: SEGMENTS,
  /** How many entries the segments hold. */
  entries: z.number(),
  tail: z.string(),
  /** Lists of the nodes that retries took out, oldest first. */
  retired: SEGMENTS,
});
export type Journal = z.infer<typeof JOURNAL>;

/** A journal, and what a writer must know of its tail. */
export interface OpenJournal extends Journal {
  readonly tailIds: readonly NodeId[];
}

export interface Replayed extends Pick<Run, 'status' | 'nodes'> {
  readonly journal: OpenJournal;
}

export function segmentsOf({ segments, retired }: Journal): ChunkRef[] {
  return [...segments, ...retired];
}

export function emptyJournal(retired: ChunkRef[] = []): OpenJournal {
  return { id: randomBytes(6).toString('hex'), segments: [], entries: 0, tail: '', tailIds: [], retired };
}

/** The journal of `patch.after`, with whatever chunks it needs written. An empty `earlier` gets every node. */
export async function append(
  chunks: Chunks,
  earlier: OpenJournal,
  { after, changedIds, retired }: Omit<RunPatch, 'before'>,
  maxTailLength: number,
): Promise<OpenJournal> {
  const needsCompaction =
    earlier.segments.length >= MAX_SEGMENTS || earlier.entries > MAX_ENTRIES_PER_NODE * after.nodes.size;
  const base = needsCompaction ? emptyJournal(earlier.retired) : earlier;
  const ids =
    base.tail === ''
      ? [...after.nodes.all()].map(({ id }) => id)
      : [...new Set([...base.tailIds, ...changedIds, ...retired.map(({ id }) => id)])];
  const journal = { ...base, tail: await pack(entriesOf(after, ids)), tailIds: ids };
  if (retired.length > 0) journal.retired = [...base.retired, await chunks.write(after.metadata, await pack(retired))];
  if (journal.tail.length <= maxTailLength) return journal;
  const segments = [...base.segments, await chunks.write(after.metadata, journal.tail)];
  // Statuses count too, or a run with a large status and few nodes would never be compacted.
  return { ...journal, segments, entries: base.entries + ids.length + 1, tail: await pack(null), tailIds: [] };
}

/** Reads only what has been added since `earlier`, if it can. `undefined` if a chunk is gone. */
export async function replay(
  chunks: Chunks,
  key: ObjectKey,
  journal: Journal,
  earlier?: Replayed,
): Promise<Replayed | undefined> {
  const start = earlier?.journal.id === journal.id ? earlier : undefined;
  const unread = await readAll<Entries>(chunks, key, journal.segments.slice(start?.journal.segments.length));
  if (!unread) return undefined;
  const tail = await unpack<Entries | null>(journal.tail);
  const parts = tail ? [...unread, tail] : unread;
  const status = parts.at(-1)?.status ?? start?.status;
  let nodes = start?.nodes ?? NodeTree.empty;
  for (const part of parts) nodes = await inSlices(applyEntries(nodes, part));
  const tailIds = tail ? [...tail.nodes.map(({ id }) => id), ...tail.removedIds] : [];
  return status && { status, nodes, journal: { ...journal, tailIds } };
}

export async function readRetired(chunks: Chunks, key: ObjectKey, { retired }: Journal): Promise<RunNode[]> {
  return (await readAll<RunNode[]>(chunks, key, retired))?.flat() ?? [];
}

async function readAll<T>(chunks: Chunks, key: ObjectKey, segments: readonly ChunkRef[]): Promise<T[] | undefined> {
  const texts = await Promise.all(segments.map((segment) => chunks.read(key, segment)));
  return texts.every((text) => text !== undefined) ? Promise.all(texts.map((text) => unpack<T>(text))) : undefined;
}
