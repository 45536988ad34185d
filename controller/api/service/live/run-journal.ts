import type { UnstoredProgress } from '@/controller/ports/insight';
import type { Attempt } from '@/controller/ports/runner';
import { getOrInsert } from '@/lib/base/maps';
import { diff } from '@/lib/live/merge-patch';
import type { RunChange, RunMessage } from '@/lib/live/run-changes';
import type { NodeId, RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Progress } from '@/lib/model/progress';
import type { Run, RunHead } from '@/lib/model/run';
import type { Wait } from '@/lib/model/waits';
import { PROCESS_ID, type Update } from './feed';

/** A reader further behind than this many changed nodes, and than the run has, gets a snapshot, which is no larger. */
const MAX_BUFFERED_WEIGHT = 4000;

let journalsMade = 0;

/** One run's recent changes, numbered, and worked out once for all who read them. */
export class RunJournal {
  private readonly id = `${PROCESS_ID}.${journalsMade++}`;
  private readonly recent: { change: RunChange; weight: number }[] = [];
  /** By how far behind they start, the messages that lead to the present. Readers share them, and their encoding. */
  private readonly messages = new Map<number, RunMessage>();
  /** Shown in place of the stored progress, until that has caught up. */
  private readonly unstored = new Map<NodeId, UnstoredProgress>();
  private weight = 0;
  private number = 0;

  constructor(
    private run: Run,
    private writeWait: Wait | undefined,
  ) {}

  get uid(): string {
    return this.run.metadata.uid;
  }

  recordWrite(run: Run, ids: readonly string[]): void {
    // Comparing this many would hold up the write, and a snapshot is encoded in slices.
    if (ids.length > MAX_BUFFERED_WEIGHT) {
      this.run = run;
      for (const id of this.unstored.keys()) this.dropIfOutdated(id, run);
      this.advance();
      this.recent.length = this.weight = 0;
      return;
    }
    const nodes = ids.flatMap((id) => {
      const [stored, after] = [this.run.nodes.get(id), run.nodes.get(id)];
      const before = stored && this.shown(stored);
      this.dropIfOutdated(id, run);
      const patch = after ? diff(before ?? {}, this.shown(after)) : before && null;
      return patch === undefined ? [] : [[id, patch] as const];
    });
    const head = diff(headOf(this.run), headOf(run));
    this.run = run;
    if (head || nodes.length > 0) this.append({ head, nodes: Object.fromEntries(nodes) }, 1 + nodes.length);
  }

  recordProgress(report: UnstoredProgress): void {
    const { attempt, progress } = report;
    const node = attempt.run.uid === this.uid ? this.run.nodes.get(attempt.nodeId) : undefined;
    if (!isRunning(node, attempt) || sameCounts(this.shown(node).progress, progress)) return;
    this.unstored.set(node.id, report);
    this.append({ nodes: { [node.id]: { progress } } }, 1);
  }

  recordWriteWait(wait: Wait | undefined): void {
    this.writeWait = wait;
    this.append({ writeWait: wait ?? null }, 1);
  }

  /** The update from the reader's cursor to now, or `undefined` if it is current. */
  since(readerCursor: string | undefined): Update<RunMessage> | undefined {
    const cursor = `${this.id}:${this.number}`;
    if (readerCursor === cursor) return undefined;
    const [id, number] = readerCursor?.split(':') ?? [];
    const behind = this.number - Number(number);
    const isRecent = id === this.id && behind > 0 && behind <= this.recent.length;
    const make = (): RunMessage =>
      isRecent
        ? { type: 'changes', changes: this.recent.slice(-behind).map(({ change }) => change) }
        : {
            type: 'snapshot',
            head: headOf(this.run),
            nodes: Array.from(this.run.nodes.all(), (node) => this.shown(node)),
            writeWait: this.writeWait,
          };
    return { cursor, message: getOrInsert(this.messages, isRecent ? behind : Number.POSITIVE_INFINITY, make) };
  }

  /** With the latest progress, and without what only the engine reads. */
  private shown(node: RunNode): RunNode {
    const progress = this.unstored.get(node.id)?.progress;
    if (!progress && !node.items && node.cursor === undefined) return node;
    return { ...node, progress: progress ?? node.progress, items: undefined, cursor: undefined };
  }

  /** A write that was already on its way has older progress, which must not move the bar back. */
  private dropIfOutdated(id: NodeId, run: Run): void {
    const report = this.unstored.get(id);
    if (!report) return;
    const node = run.nodes.get(id);
    const isAhead =
      isRunning(node, report.attempt) &&
      !sameCounts(node.progress, report.progress) &&
      (node.progress?.atMs ?? 0) <= report.progress.atMs;
    if (!isAhead) this.unstored.delete(id);
  }

  private advance(): void {
    this.number++;
    this.messages.clear();
  }

  private append(change: RunChange, weight: number): void {
    this.advance();
    this.recent.push({ change, weight });
    this.weight += weight;
    while (this.weight > Math.max(MAX_BUFFERED_WEIGHT, this.run.nodes.size))
      this.weight -= this.recent.shift()?.weight ?? 0;
  }
}

function headOf({ metadata, spec, frozen, status }: Run): RunHead {
  return { metadata, spec, frozen, status };
}

function isRunning(node: RunNode | undefined, { epoch }: Attempt): node is RunNode {
  return node?.epoch === epoch && !hasEnded(node.phase);
}

function sameCounts(known: Progress | undefined, { done, total }: Progress): boolean {
  return known?.done === done && known.total === total;
}
