// Reads steps' logs from their pods, ours or Argo's, and from the archive once a pod has gone. It keeps no state.

import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sleep, systemClock } from '@/controller/base/clock';
import type { LogArchive, LogLine, LogPage, LogRef, LogSource } from '@/controller/ports/logs';
import type { Attempt } from '@/controller/ports/runner';
import { hasCode } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import { type KubeClient, pathOf } from '../../kubernetes/client';
import { containerNamesOf, POD, type Pod } from '../../kubernetes/pod-kinds';
import { linesOf } from '../../kubernetes/transport';
import { isExecutor, isOver, statusOf } from './assess/container-facts';
import { belongsTo, podKeyOf } from './identity';
import { INIT, MAIN } from './layout';
import { LogCursor, type StampedLine } from './log-cursor';
import { findResult } from './pod-calls';
import { hasLog, readSavedLogs, type SavedLog, untilKubeletKnows } from './saved-logs';

const POLL_MS = 300;
const SAVED_LINES_PER_TURN = 2000;
const GONE =
  'The pod was deleted before its log could be saved. With archiveLogs, every log is saved as its step ends.';
const CUT = 'A retry replaced the pod, and only the end of its log was kept.';

export interface PodLogOptions {
  readonly client: KubeClient;
  readonly history?: LogHistory;
  readonly logArchive?: LogArchive;
  readonly isAttached?: boolean;
}

/** What the store knows of an attempt that has no pod. */
export interface LogHistory {
  /** Its pod may be yet to come. */
  isOpen(attempt: Attempt): Promise<boolean>;
  archived(log: LogRef): Promise<Readable | undefined>;
}

type Batches = AsyncIterable<readonly StampedLine[]> | Iterable<readonly StampedLine[]>;

/** One reading of a log. */
interface LogRead {
  readonly batches: Batches;
  /** The log had all its lines when the reading began. */
  readonly complete: boolean;
  readonly notice?: string;
}

export function createPodLogs(options: PodLogOptions): LogSource {
  return new PodLogs(options);
}

class PodLogs implements LogSource {
  constructor(private readonly options: PodLogOptions) {}

  /** The step's own first. */
  async containers(attempt: Attempt): Promise<string[]> {
    const pod = await this.podOf(attempt);
    const names = pod ? containerNamesOf(pod) : (await this.savedOf(attempt)).map(({ container }) => container);
    const rank = (name: string): number => (name === MAIN ? 0 : name === INIT || isExecutor(name) ? 2 : 1);
    return names.length > 0 ? names.sort((a, b) => rank(a) - rank(b)) : [MAIN];
  }

  /** Kubernetes can neither count lines nor seek one, so this reads the whole log. The kubelet keeps 10 MiB of it. */
  async page(log: LogRef, { from, count }: { from?: number; count: number }): Promise<LogPage> {
    const { batches, complete, notice } = await this.read(log, false);
    let lines: LogLine[] = [];
    let total = 0;
    for await (const batch of batches) {
      total += batch.length;
      if (from === undefined) lines = [...lines, ...batch].slice(Math.max(0, lines.length + batch.length - count));
      else lines.push(...batch.filter(({ number }) => number >= from && number < from + count));
    }
    return { lines: lines.map(({ number, text, timeMs }) => ({ number, text, timeMs })), total, complete, notice };
  }

  /** A followed log can break off at any time, so it has ended only once it has been read after its container's end. */
  async *stream(
    log: LogRef,
    { from, follow, signal }: { from: number; follow: boolean; signal: AbortSignal },
  ): AsyncIterable<readonly LogLine[]> {
    const cursor = new LogCursor();
    for (; !signal.aborted; await sleep(systemClock, POLL_MS, signal).catch(() => {})) {
      try {
        const { batches, complete } = await this.read(log, follow, signal, cursor.sinceTime);
        const newOf = cursor.resume();
        for await (const batch of batches) {
          const fresh = newOf(batch).filter(({ number }) => number >= from);
          if (fresh.length > 0) yield fresh;
        }
        if (complete || !follow) return;
      } catch (error) {
        if (!signal.aborted && !(follow && hasCode(error, 'Unavailable'))) throw error;
      }
    }
  }

  private async podOf(attempt: Attempt): Promise<Stored<Pod> | undefined> {
    const pod = await this.options.client.get(POD, podKeyOf(attempt));
    return pod && belongsTo(pod.metadata, attempt, true) ? pod : undefined;
  }

  /** A step shows as ended from its result on. The result is asked for first, since it goes when the pod is released. */
  private async isDone(attempt: Attempt): Promise<boolean> {
    const result = await findResult(this.options.client, attempt, true);
    return result?.metadata.labels?.[LABEL.reportOutputsCompleted] === 'true' || isReleased(await this.podOf(attempt));
  }

  private async read(log: LogRef, follow: boolean, signal?: AbortSignal, sinceTime?: string): Promise<LogRead> {
    const found = await this.podOf(log.attempt);
    if (!found) return this.readArchive(log);
    if (!containerNamesOf(found).includes(log.container)) return { batches: [], complete: true };
    const isDone = isReleased(found) || (!follow && !hasLog(found, log.container) && (await this.isDone(log.attempt)));
    const pod = isDone ? await untilKubeletKnows(this.options.client, found, [log.container], signal) : found;
    if (!hasLog(pod, log.container)) return { batches: [], complete: isOver(pod) || isDone };
    const { terminated } = statusOf(pod, log.container)?.state ?? {};
    try {
      const stream = await this.options.client.stream({
        path: pathOf(POD, podKeyOf(log.attempt), 'log'),
        query: { container: log.container, timestamps: true, sinceTime, follow: follow && !terminated },
        silenceMs: follow ? 0 : undefined,
        signal,
      });
      const batches = numbered(linesOf(stream), stamped);
      return { batches, complete: terminated !== undefined || isOver(pod) };
    } catch (error) {
      // The pod's object has outlived its containers, or its node.
      if (hasCode(error, 'Invalid', 'NotFound')) return this.readArchive(log);
      throw error;
    }
  }

  private async readArchive(log: LogRef): Promise<LogRead> {
    const { history } = this.options;
    if (await history?.isOpen(log.attempt)) return { batches: [], complete: false };
    const input = await history?.archived(log);
    if (input) return { batches: numbered(linesOf(input), (text) => ({ text })), complete: true };
    const saved = (await this.savedOf(log.attempt)).find(({ container }) => container === log.container);
    if (!saved) return { batches: [], complete: true, notice: GONE };
    return {
      batches: numbered(inBatches(saved.lines), stamped),
      complete: true,
      notice: saved.isCut ? CUT : undefined,
    };
  }

  private savedOf(attempt: Attempt): Promise<SavedLog[]> {
    const { logArchive, client, isAttached } = this.options;
    return readSavedLogs(attempt, logArchive, isAttached ? undefined : client);
  }
}

function isReleased(pod: Pod | undefined): boolean {
  return pod?.metadata.labels?.[LABEL.completed] === 'true';
}

async function* inBatches(lines: readonly string[]): AsyncGenerator<string[]> {
  for (let start = 0; start < lines.length; start += SAVED_LINES_PER_TURN) {
    if (start > 0) await nextTurn();
    yield lines.slice(start, start + SAVED_LINES_PER_TURN);
  }
}

async function* numbered(
  texts: AsyncIterable<readonly string[]>,
  parse: (text: string) => Omit<StampedLine, 'number'>,
): AsyncGenerator<StampedLine[]> {
  let number = 0;
  for await (const batch of texts) yield batch.map((text) => ({ number: ++number, ...parse(text) }));
}

function stamped(line: string): Omit<StampedLine, 'number'> {
  const [stamp] = /^\d{4}-\d\d-\d\dT\S+(?= )/.exec(line) ?? [];
  return stamp ? { text: line.slice(stamp.length + 1), timeMs: Date.parse(stamp), stamp } : { text: line };
}
