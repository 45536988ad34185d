// A process that is killed cannot tell by whom, so only evidence of its own fault counts against a run: the report
// that Node writes when the heap runs out, or the watchdog's word that the run held the thread. A pass writes nothing.
// It only chooses the name that the report would have.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { CrashGuard } from '@/controller/ports/crashes';
import { messageOf } from '@/lib/model/json';
import { TOP } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { DAY_MS } from '@/lib/model/time';
import { keepEnvironmentOutOfReports } from './environment';
import { Watchdog } from './watchdog';

/** It is there from the start until a clean stop. */
const RUNNING = 'running';
const REPORT = '.report';
const HELD = '.held';
/** Holds a byte for each report. */
const COUNT = '.count';
const KEPT_MS = 7 * DAY_MS;
/** No stated limit lets a run hold the thread for nearly this long. */
const HELD_MS = 10_000;
/** Shares of the heap: from where it counts as filling up, and from where a run counts as a cause of that. */
const FULL_SHARE = 0.5;
const LARGE_SHARE = 0.1;
const BYTES_PER_NODE = 4000;

const SET_ASIDE = 'It was set aside, so that the other runs can go on';
const OUT_OF_MEMORY = `The server ran out of memory twice while it worked on this run. ${SET_ASIDE}`;
const HUNG = `The server was killed while this run had held it up for more than ${HELD_MS / 1000} seconds. ${SET_ASIDE}`;

interface Options {
  readonly clock: Pick<Clock, 'now'>;
  readonly log: Log;
  readonly heldMs?: number;
}

function nameOf({ metadata, status }: Run): string {
  return `${encodeURIComponent(metadata.uid)}-${status.epoch}`;
}

/** Node's reports are a setting of the process, so only one of these may be open at a time. */
export class FolderCrashGuard implements CrashGuard {
  private readonly folder: string;
  private readonly verdicts = new Map<string, string>();
  private largest?: { readonly uid: string; readonly name: string; readonly bytes: number };
  private watchdog?: Watchdog;
  private isOpen = false;

  constructor(
    dataDir: string,
    private readonly options: Options,
  ) {
    this.folder = join(dataDir, 'crashes');
  }

  open(): void {
    const { folder } = this;
    const { log, heldMs = HELD_MS } = this.options;
    const warn = (error: unknown): void =>
      log.warn({ error: messageOf(error) }, 'a run that ends the process may not be found out');
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const files = readdirSync(folder);
      this.readEvidence(files);
      writeFileSync(join(folder, RUNNING), '');
      // A thread costs memory, so there is one only after a process has died.
      if (files.includes(RUNNING)) this.watchdog = new Watchdog({ folder, suffix: HELD, heldMs }, warn);
      keepEnvironmentOutOfReports();
      Object.assign(process.report, { directory: folder, excludeNetwork: true });
      this.isOpen = true;
    } catch (error) {
      warn(error);
    }
  }

  async close(): Promise<void> {
    if (!this.isOpen) return;
    this.suspect(undefined);
    this.isOpen = false;
    await this.watchdog?.close();
    this.watchdog = undefined;
    // The watchdog may not have seen yet that the thread was let go.
    for (const { name, base, ext } of (existsSync(this.folder) ? readdirSync(this.folder) : []).map(parse))
      if (base === RUNNING || (ext === HELD && !this.verdicts.has(name))) rmSync(join(this.folder, base));
  }

  verdictOn(run: Run): string | undefined {
    return this.verdicts.get(nameOf(run));
  }

  /** When one run has filled the heap, the last straw may be any other's, or no run's at all. */
  during<T>(run: Run, work: () => T): T {
    const name = nameOf(run);
    const { used_heap_size: usedBefore, heap_size_limit: limit } = getHeapStatistics();
    const filler = (used: number): string | undefined => (used > limit * FULL_SHARE ? this.largest?.name : undefined);
    this.suspect(filler(usedBefore) ?? name);
    this.watchdog?.enter(name);
    try {
      return work();
    } finally {
      this.watchdog?.leave();
      const used = getHeapStatistics().used_heap_size;
      const { nodes, metadata } = run;
      const bytes = Math.max(used - usedBefore, nodes.size * BYTES_PER_NODE + nodes.tally(TOP).sums.inputLength);
      if (bytes > (this.largest?.bytes ?? limit * LARGE_SHARE)) this.largest = { uid: metadata.uid, name, bytes };
      this.suspect(filler(used));
    }
  }

  forget(uid: string): void {
    if (this.largest?.uid !== uid) return;
    this.largest = undefined;
    this.suspect(undefined);
  }

  private suspect(name: string | undefined): void {
    if (!this.isOpen) return;
    process.report.reportOnFatalError = name !== undefined;
    if (name) process.report.filename = name + REPORT;
  }

  private readEvidence(files: readonly string[]): void {
    const { folder } = this;
    for (const { name, base } of files.map(parse).filter(({ ext }) => ext === REPORT)) {
      rmSync(join(folder, base));
      appendFileSync(join(folder, name + COUNT), '.');
    }
    for (const { name, base, ext } of readdirSync(folder).map(parse)) {
      const { size, mtimeMs } = statSync(join(folder, base));
      if (this.options.clock.now() - mtimeMs > KEPT_MS) rmSync(join(folder, base), { recursive: true });
      // There was a watchdog, so this was the second death in a row.
      else if (ext === HELD) this.verdicts.set(name, HUNG);
      else if (ext === COUNT && size >= 2) this.verdicts.set(name, OUT_OF_MEMORY);
    }
  }
}
