import { existsSync, fstatSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { unlessMissing } from '@/controller/adapters/executor/files';
import type { LogLine, LogPage, LogRef, LogSource, StreamOptions } from '@/controller/ports/logs';
import type { Attempt } from '@/controller/ports/runner';
import type { Unsubscribe } from '@/lib/base/emitter';
import type { FolderLayout } from '../layout';
import { MAIN } from '../plan';
import { readJournal } from '../supervisor/journal';
import { LOG_LIMIT_BYTES } from '../supervisor/script';
import { ChangeNotifier } from '../waking';
import { type Extent, LineIndex } from './line-index';
import { LINE_LIMIT_BYTES, LineReader } from './line-reader';
import { readTimes } from './times';

const KEPT_INDEXES = 128;
/** A node is stored, and so seen by a reader, a moment before the runner hears of it. */
const START_PATIENCE_MS = 1000;

/** What the runner knows of an attempt's output. */
export interface Activity {
  isLive(attempt: Attempt): boolean;
  /** Called when the attempt writes output, and when it ends. */
  onActivity(attempt: Attempt, listener: () => void): Unsubscribe;
}

interface OpenLog {
  readonly file: FileHandle;
  readonly extent: Extent;
  readFrom(line: number): Promise<LineReader>;
}

export class LocalLogs implements LogSource {
  /** By path, the least recently used first. */
  private readonly indexes = new Map<string, LineIndex>();

  constructor(
    private readonly layout: FolderLayout,
    private readonly activity: Activity,
  ) {}

  async containers(attempt: Attempt): Promise<string[]> {
    const names = new Set(
      this.layout
        .attempt(attempt)
        .journals()
        .map(({ container }) => container),
    );
    return names.size === 0 || names.has(MAIN) ? [...new Set([MAIN, ...names])] : [...names];
  }

  async page(ref: LogRef, range: { readonly from?: number; readonly count: number }): Promise<LogPage> {
    const complete = !this.activity.isLive(ref.attempt);
    const log = await this.open(ref);
    if (!log) return { lines: [], total: 0, complete };
    try {
      const total = log.extent.lines + (complete && log.extent.unfinished ? 1 : 0);
      const from = Math.max(1, range.from ?? total - range.count + 1);
      const count = Math.max(0, Math.min(range.count, total - from + 1));
      const reader = await log.readFrom(from);
      let lines: LogLine[] = [];
      for (let more = true; more && lines.length < count; ) {
        const batch = await reader.next();
        more = batch !== undefined;
        lines = lines.concat(batch ?? reader.rest());
      }
      return { lines: lines.slice(0, count), total, complete, notice: this.noticeOf(ref, log.extent, reader) };
    } finally {
      await log.file.close();
    }
  }

  async *stream(ref: LogRef, { from, follow, signal, mayMatch }: StreamOptions): AsyncIterable<readonly LogLine[]> {
    const notifier = new ChangeNotifier();
    const unsubscribe = this.activity.onActivity(ref.attempt, notifier.notify);
    signal.addEventListener('abort', notifier.notify);
    let log: OpenLog | undefined;
    let reader: LineReader | undefined;
    try {
      const isUnknown = !this.activity.isLive(ref.attempt) && !existsSync(this.layout.attempt(ref.attempt).path);
      if (follow && isUnknown) await notifier.wait(START_PATIENCE_MS);
      while (!signal.aborted) {
        // Asked before reading: what was written before the step ended is then sure to be read.
        const live = this.activity.isLive(ref.attempt);
        log ??= await this.open(ref);
        reader ??= await log?.readFrom(from);
        const batch = await (mayMatch ? reader?.nextMatching(mayMatch) : reader?.next());
        const lines = batch ?? (live ? [] : (reader?.rest() ?? []));
        if (lines.length > 0) yield lines;
        if (batch) continue;
        if (!live || !follow) return;
        await notifier.wait();
      }
    } finally {
      unsubscribe();
      signal.removeEventListener('abort', notifier.notify);
      await log?.file.close();
    }
  }

  private async open({ attempt, container }: LogRef): Promise<OpenLog | undefined> {
    const path = this.layout.attempt(attempt).log(container);
    const file = await open(path).catch(unlessMissing);
    if (!file) return undefined;
    const index = this.indexOf(path);
    const readFrom = async (line: number): Promise<LineReader> => {
      const markedTime = await readTimes(path);
      let written = { size: 0, mtimeMs: 0 };
      return new LineReader(file, index, line, (offset) => {
        if (offset > written.size) written = fstatSync(file.fd);
        return markedTime(offset) ?? Math.round(written.mtimeMs);
      });
    };
    try {
      return { file, extent: await index.extend(file, (await file.stat()).size), readFrom };
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  private indexOf(path: string): LineIndex {
    const index = this.indexes.get(path) ?? new LineIndex();
    this.indexes.delete(path);
    this.indexes.set(path, index);
    const [oldest] = this.indexes.keys();
    if (oldest !== undefined && this.indexes.size > KEPT_INDEXES) this.indexes.delete(oldest);
    return index;
  }

  private noticeOf({ attempt, container }: LogRef, { size }: Extent, reader: LineReader): string | undefined {
    const journals = this.layout.attempt(attempt).journals();
    if (journals.some((each) => each.container === container && readJournal(each.path)?.logCut)) {
      const why =
        size >= LOG_LIMIT_BYTES
          ? `the log reached its limit of ${LOG_LIMIT_BYTES / 1024 ** 3} GiB`
          : 'the disk was full';
      return `Later output was dropped: ${why}.`;
    }
    return reader.shortened ? `Lines are cut at ${LINE_LIMIT_BYTES / 1024} KiB.` : undefined;
  }
}
