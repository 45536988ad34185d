// Keeps the episode of each schedule that starts no runs when it should, and the record that metrics read.
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { ScheduleRecord } from '@/controller/ports/attention';
import type { Episode } from '@/lib/attention/concern';
import {
  countOf,
  nextCheckMs,
  passedSlots,
  recoveryMs,
  type ScheduleFacts,
  scheduleConcern,
} from '@/lib/attention/schedules';
import type { PassedSlots } from '@/lib/cron/ledger';
import { slotRunName, workflowFromCron } from '@/lib/cron/workflow';
import { sameData } from '@/lib/model/json';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { CronWorkflow } from '@/lib/model/manifest';
import { keyText, parseKey, type Stored } from '@/lib/model/objects';
import { NEW_STATUS } from '@/lib/model/run';
import { type RunSummary, summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import { EpisodeChanges } from './episode-changes';
import type { MonitorParts } from './parts';

type Cron = Stored<CronWorkflow>;

export async function startScheduleMonitor(parts: MonitorParts, options: LoopOptions): Promise<RunningLoop> {
  const monitor = new ScheduleMonitor(parts, options, await parts.attention.schedules());
  const loop = new Loop(monitor, { ...options, sweepMs: 0 });
  const unwatchCrons = await parts.store.objects.watch(CRON_WORKFLOW, ({ object }) =>
    loop.enqueue(keyText(object.metadata)),
  );
  const unwatchRuns = parts.store.runs.watch(({ type, run: { metadata, status } }) => {
    const name = metadata.labels?.[LABEL.cronWorkflow];
    if (!name || (type !== 'created' && status.phase !== 'Succeeded')) return;
    const key = keyText({ namespace: metadata.namespace, name });
    if (status.phase === 'Succeeded') monitor.noteSuccess(key, status.finishedMs ?? 0);
    loop.enqueue(key);
  });
  return runLoop(loop, unwatchCrons, unwatchRuns);
}

/** A receiver's query is held against the run that the schedule would start. */
function summaryOf(cron: Cron): RunSummary {
  const { metadata, spec } = workflowFromCron(cron, 0);
  const labelled = { ...cron.metadata, labels: { ...cron.metadata.labels, ...metadata.labels } };
  return summarize({ metadata: labelled, spec, frozen: {}, status: NEW_STATUS, nodes: NodeTree.empty });
}

class ScheduleMonitor implements Reconciler {
  readonly name = 'attention-schedules';
  /** Both by `keyText`. */
  private readonly records: Map<string, ScheduleRecord>;
  private readonly successMs = new Map<string, number>();
  private readonly startedMs: number;

  constructor(
    private readonly parts: MonitorParts,
    private readonly options: LoopOptions,
    stored: readonly ScheduleRecord[],
  ) {
    this.records = new Map(stored.map((record) => [keyText(record), record]));
    this.startedMs = options.clock.now();
  }

  noteSuccess(key: string, finishedMs: number): void {
    const known = this.successMs.get(key);
    if (known !== undefined) this.successMs.set(key, Math.max(known, finishedMs));
  }

  async keys(): Promise<string[]> {
    const crons = await this.parts.store.objects.list(CRON_WORKFLOW);
    return [...crons.map(({ metadata }) => keyText(metadata)), ...this.records.keys()];
  }

  async reconcile(key: string): Promise<Reconciled> {
    const { store, attention } = this.parts;
    const nowMs = this.options.clock.now();
    const cron = await store.objects.get(CRON_WORKFLOW, parseKey(key));
    const before = this.records.get(key);
    const changes = new EpisodeChanges(await attention.episodes(), this.parts, nowMs);
    const goneUids = before && before.uid !== cron?.metadata.uid ? [before.uid] : [];
    for (const episode of goneUids.flatMap((uid) => changes.of(uid)))
      changes.clear(episode, 'The schedule was deleted.');
    const reviewed = cron && (await this.review(changes, cron, goneUids.length > 0 ? undefined : before, nowMs));
    const worked = !changes.isEmpty || !sameData(before, reviewed?.record);
    if (worked)
      await attention.commit({
        ...changes.change,
        schedules: reviewed && [reviewed.record],
        deletedScheduleUids: goneUids,
      });
    if (reviewed) this.records.set(key, reviewed.record);
    else for (const map of [this.records, this.successMs]) map.delete(key);
    return { worked, wakeAtMs: reviewed?.wakeAtMs };
  }

  private async review(
    changes: EpisodeChanges,
    cron: Cron,
    known: ScheduleRecord | undefined,
    nowMs: number,
  ): Promise<{ record: ScheduleRecord; wakeAtMs?: number }> {
    const { namespace, name, uid, creationTimestamp } = cron.metadata;
    const [open] = changes.of(uid);
    // What a schedule passed over before anybody looked is no news.
    const firstMs = known?.settledMs ?? Math.max(this.startedMs, Date.parse(creationTimestamp));
    const factsFrom = (settledMs: number): ScheduleFacts => ({ nowMs, settledMs, isAttached: this.parts.isAttached });
    const last = passedSlots(cron, factsFrom(firstMs)).at(-1);
    const overMs = last && (await this.overMs(cron, last, open, nowMs));
    const isOver = overMs !== undefined && overMs <= nowMs;
    const facts = factsFrom(cron.spec.suspend ? nowMs : last && isOver ? last.lastMs : firstMs);
    const concern = scheduleConcern(cron, facts);
    if (concern) await changes.raise(concern, { summary: () => summaryOf(cron) });
    else if (open)
      changes.clear(open, cron.spec.suspend ? 'The schedule was suspended.' : 'The schedule starts its runs again.');
    const lastSuccessMs = Math.max(await this.lastSuccessMs(cron), known?.lastSuccessMs ?? 0) || undefined;
    const record = {
      namespace,
      name,
      uid,
      settledMs: facts.settledMs,
      passed: countOf(passedSlots(cron, facts)),
      lastSuccessMs,
    };
    return { record, wakeAtMs: (isOver ? undefined : overMs) ?? nextCheckMs(cron, facts) };
  }

  /** When the slots that were passed over need nobody any more: at once if a person has run the last of them. */
  private async overMs(
    cron: Cron,
    last: PassedSlots,
    open: Episode | undefined,
    nowMs: number,
  ): Promise<number | undefined> {
    if (!open) return undefined;
    const byHand = await this.parts.allRuns.get({
      namespace: cron.metadata.namespace,
      name: slotRunName(cron, last.lastMs),
    });
    return byHand ? nowMs : recoveryMs(cron, last, open.openedMs, this.parts.quietMs);
  }

  /** The history is searched once, and events keep the answer up to date. */
  private async lastSuccessMs({ metadata }: Cron): Promise<number> {
    const key = keyText(metadata);
    if (!this.successMs.has(key)) {
      const filter = { namespaces: [metadata.namespace], labelSelector: `${LABEL.cronWorkflow}=${metadata.name}` };
      const { runs } = await this.parts.allRuns.list({ ...filter, phases: ['Succeeded'], limit: 1 });
      this.successMs.set(key, runs[0]?.finishedMs ?? 0);
    }
    return this.successMs.get(key) ?? 0;
  }
}
