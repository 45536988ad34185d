// Copies Argo's archive into our history. It keeps no cursor: it pages through the archive's keys, and fetches only the
// runs that the history has never had. So it can be interrupted, repeated, and run by several replicas at once.

import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { fromArgoWorkflow } from '@/lib/model/from-argo';
import { isRecord, messageOf } from '@/lib/model/json';
import { parseJson } from '@/lib/model/json-text';
import { LABEL } from '@/lib/model/labels';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { DAY_MS } from '@/lib/model/time';
import type { ArchiveEntry, ArgoDatabase } from '../argo-database';
import type { CopiedHistory } from './copies';

const KEYS_PER_PAGE = 500;
/** One may take many megabytes. */
const RUNS_PER_FETCH = 20;
const POLL_MS = 60_000;
/** Each look for a table that is missing puts an error into the database's log. */
const NO_ARCHIVE_POLL_MS = 3_600_000;
/** Argo archives a run some time after its end. What comes later than this is found by the next full pass. */
const OVERLAP_MS = 3_600_000;
const FULL_PASS_MS = 6 * 3_600_000;
/** MySQL has no earlier timestamp. */
const BEGINNING_MS = DAY_MS;

export interface ImportParts {
  readonly argo: ArgoDatabase;
  readonly history: CopiedHistory;
  /** Those of these runs that still have an object. */
  readonly liveAmong: (uids: readonly string[]) => Promise<ReadonlySet<string>>;
  /** Brings in what the history must know before anything is copied. */
  readonly prepare?: () => Promise<void>;
  readonly archiveTtlMs?: number;
  readonly clock: Clock;
  readonly log: Pick<Log, 'info' | 'warn'>;
}

export interface ImportCounts {
  copied: number;
  /** In the history already, or deleted from it. */
  known: number;
  unreadable: number;
}

export function startImport(parts: Omit<ImportParts, 'clock' | 'log'>, options: LoopOptions): Promise<RunningLoop> {
  const importer = new ArgoImport({ ...parts, clock: options.clock, log: options.log });
  return runLoop(new Loop(importer, { ...options, sweepMs: 0 }), () => importer.stop());
}

export class ArgoImport implements Reconciler {
  readonly name = 'argo-archive';
  /** So that each is fetched and warned of once. */
  private readonly unreadable = new Set<string>();
  private latestMs = 0;
  private fullPassMs = Number.NEGATIVE_INFINITY;
  private problem?: string;
  private isStopped = false;

  constructor(private readonly parts: ImportParts) {}

  async keys(): Promise<string[]> {
    return [this.name];
  }

  async reconcile(): Promise<Reconciled> {
    const { clock, log } = this.parts;
    const startedMs = clock.now();
    const isFull = Math.abs(startedMs - this.fullPassMs) >= FULL_PASS_MS;
    try {
      const counts = await this.copy(isFull ? 0 : Math.min(this.latestMs, startedMs) - OVERLAP_MS);
      this.problem = undefined;
      if (!counts) return { worked: false, wakeAtMs: clock.now() + NO_ARCHIVE_POLL_MS };
      if (isFull) this.fullPassMs = startedMs;
      if (counts.copied > 0) log.info({ runs: counts.copied }, "copied runs from Argo's archive");
      return { worked: counts.copied > 0, wakeAtMs: clock.now() + POLL_MS };
    } catch (error) {
      // It may last, as when a right is missing, and is said once.
      if (messageOf(error) !== this.problem) log.warn({ error: messageOf(error) }, "Argo's archive cannot be copied");
      this.problem = messageOf(error);
      return { worked: false, wakeAtMs: clock.now() + POLL_MS };
    }
  }

  /** Ends a pass early. The first one may take long. */
  stop(): void {
    this.isStopped = true;
  }

  /** Of the runs that ended since then. Nothing if the database has no archive. */
  async copy(endedSinceMs = 0): Promise<ImportCounts | undefined> {
    const { argo, history, archiveTtlMs, clock } = this.parts;
    await this.parts.prepare?.();
    const sinceMs = Math.max(endedSinceMs, archiveTtlMs ? clock.now() - archiveTtlMs : 0, BEGINNING_MS);
    const counts = { copied: 0, known: 0, unreadable: 0 };
    for (let afterUid: string | undefined = ''; afterUid !== undefined && !this.isStopped; ) {
      const page = await argo.entries({ afterUid, sinceMs, size: KEYS_PER_PAGE });
      if (!page) return undefined;
      const known = await history.endTimes(page.map(({ uid }) => uid));
      // A run that was retried is archived again, with a later end.
      const unknown = page.filter(({ uid, finishedMs }) => (known.get(uid) ?? -1) < finishedMs);
      const wanted = unknown.filter((entry) => !this.unreadable.has(keyOf(entry)));
      counts.known += page.length - unknown.length;
      for (let start = 0; start < wanted.length && !this.isStopped; start += RUNS_PER_FETCH)
        await this.copyRuns(wanted.slice(start, start + RUNS_PER_FETCH), known, counts);
      this.latestMs = Math.max(this.latestMs, ...page.map(({ finishedMs }) => finishedMs || 0));
      afterUid = page.length === KEYS_PER_PAGE ? page.at(-1)?.uid : undefined;
    }
    return counts;
  }

  private async copyRuns(
    entries: readonly ArchiveEntry[],
    known: ReadonlyMap<string, number>,
    counts: ImportCounts,
  ): Promise<void> {
    const { argo, history, liveAmong, log } = this.parts;
    const uids = entries.map(({ uid }) => uid);
    const texts = await argo.workflows(uids);
    const live = await liveAmong(uids);
    const copyRun = async (entry: ArchiveEntry): Promise<void> => {
      const { uid, namespace, name } = entry;
      const text = texts.get(uid);
      // Argo has deleted it meanwhile.
      if (text === undefined) return;
      try {
        const run = decode(text, entry);
        // The run's own time counts: the column's may be in another zone.
        const isNew = (known.get(uid) ?? -1) < (run.status.finishedMs ?? 0);
        if (isNew) await history.put(run, [], live.has(uid) ? 'live' : 'gone');
        counts[isNew ? 'copied' : 'known'] += 1;
      } catch (error) {
        if (hasCode(error, 'Unavailable', 'Conflict', 'Unsupported')) throw error;
        this.unreadable.add(keyOf(entry));
        counts.unreadable += 1;
        log.warn({ run: `${namespace}/${name}`, uid, error: messageOf(error) }, "skipped a run of Argo's archive");
      }
    };
    await Promise.all(entries.map(copyRun));
  }
}

function keyOf({ uid, finishedMs }: ArchiveEntry): string {
  return `${uid}/${finishedMs}`;
}

function decode(text: string, { uid, namespace, name }: ArchiveEntry): Run {
  const workflow: Stored<ArgoWorkflow> = parseJson(text);
  if (
    !isRecord(workflow) ||
    !isRecord(workflow.metadata) ||
    Number.isNaN(Date.parse(workflow.metadata.creationTimestamp))
  )
    throw new HeadwayError('Invalid', 'it is not a Workflow');
  const { managedFields: _, ...metadata } = workflow.metadata as Stored<ArgoWorkflow>['metadata'] & {
    managedFields?: unknown;
  };
  const labels = { ...metadata.labels, [LABEL.archivingStatus]: 'Persisted' };
  const run = fromArgoWorkflow({ ...workflow, metadata: { ...metadata, uid, namespace, name, labels } });
  if (!hasEnded(run.status.phase)) throw new HeadwayError('Invalid', 'it has not ended');
  return run;
}
