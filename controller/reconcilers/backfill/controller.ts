import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { History } from '@/controller/ports/history';
import type { Store } from '@/controller/ports/store';
import { type Backfill, backfillsOf, currentBackfill, isOver, withBackfills } from '@/lib/backfill/record';
import { slotRunName, workflowForSlot } from '@/lib/cron/workflow';
import { hasCode } from '@/lib/model/errors';
import { sameData } from '@/lib/model/json';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { CronWorkflow } from '@/lib/model/manifest';
import { keyText, parseKey, type Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { comingSlots, hasRoom, refused, type SlotRun, withRunSeen, withSlotTaken } from './decide';

type Cron = Stored<CronWorkflow>;

export interface BackfillParts {
  readonly store: Store;
  readonly history: Pick<History, 'list'>;
}

export async function startBackfills(parts: BackfillParts, options: LoopOptions): Promise<RunningLoop> {
  const { objects, runs } = parts.store;
  const loop = new Loop(new BackfillReconciler(parts), options);
  const unwatchCrons = await objects.watch(CRON_WORKFLOW, ({ object }) => {
    if (hasWork(object)) loop.enqueue(keyText(object.metadata));
  });
  const unwatchRuns = runs.watch(({ type, run: { metadata, status } }) => {
    const name = metadata.labels?.[LABEL.backfill] && metadata.labels[LABEL.cronWorkflow];
    if (name && (type === 'deleted' || hasEnded(status.phase))) loop.enqueue(keyText({ ...metadata, name }));
  });
  return runLoop(loop, unwatchCrons, unwatchRuns);
}

function hasWork({ metadata }: Cron): boolean {
  return !metadata.deletionTimestamp && !backfillsOf(metadata).every(isOver);
}

class BackfillReconciler implements Reconciler {
  readonly name = 'backfill';

  constructor(private readonly parts: BackfillParts) {}

  async keys(): Promise<string[]> {
    const crons = await this.parts.store.objects.list(CRON_WORKFLOW);
    return crons.filter(hasWork).map(({ metadata }) => keyText(metadata));
  }

  /** Its own write brings the next pass, which starts the slots that this one took. */
  async reconcile(key: string): Promise<Reconciled> {
    const { objects } = this.parts.store;
    const cron = await objects.get(CRON_WORKFLOW, parseKey(key));
    if (!cron || !hasWork(cron)) return { worked: false };
    const before = backfillsOf(cron.metadata);
    const after: Backfill[] = [];
    for (const backfill of before) {
      const followed = await this.followOpenSlots(cron, backfill);
      const hasTurn = currentBackfill([...after, followed]) === followed;
      after.push(hasTurn && hasRoom(followed) ? await this.takeSlots(cron, followed) : followed);
    }
    if (sameData(before, after)) return { worked: false };
    await objects.update(CRON_WORKFLOW, { ...cron, metadata: withBackfills(cron.metadata, after) });
    return { worked: true };
  }

  private async followOpenSlots(cron: Cron, stored: Backfill): Promise<Backfill> {
    let backfill = stored;
    for (const { slotMs, started } of stored.open) {
      let run = await this.runOf(cron, backfill, slotMs);
      try {
        if (!run && !started && !backfill.halt) run = await this.start(cron, backfill, slotMs);
      } catch (error) {
        if (!hasCode(error, 'Invalid', 'Forbidden', 'TooLarge')) throw error;
        backfill = refused(backfill, `A Workflow was refused: ${error.message}`);
      }
      backfill = withRunSeen(backfill, slotMs, run);
    }
    return backfill;
  }

  private async takeSlots(cron: Cron, stored: Backfill): Promise<Backfill> {
    const slots = comingSlots(cron, stored);
    if ('fault' in slots) return refused(stored, slots.fault);
    let backfill = stored;
    for (const slotMs of slots) {
      if (!hasRoom(backfill)) break;
      backfill = withSlotTaken(backfill, slotMs, (await this.runOf(cron, backfill, slotMs)) !== undefined);
    }
    return backfill;
  }

  private async start(cron: Cron, { id, labels }: Backfill, slotMs: number): Promise<SlotRun> {
    const { metadata, spec } = workflowForSlot(cron, slotMs);
    // The runs are the asker's, so no label may still name the schedule's author.
    const kept = Object.entries(metadata.labels ?? {}).filter(([name]) => !name.startsWith(LABEL.creator));
    const own = { ...Object.fromEntries(kept), ...labels, [LABEL.backfill]: id };
    const { status } = await this.parts.store.runs.create({ metadata: { ...metadata, labels: own }, spec });
    return { phase: status.phase, isOwn: true };
  }

  /** While the history is away this rejects, and the backfill waits: it cannot tell that a slot has not run. */
  private async runOf(cron: Cron, { id }: Backfill, slotMs: number): Promise<SlotRun | undefined> {
    const { store, history } = this.parts;
    const { namespace } = cron.metadata;
    const name = slotRunName(cron, slotMs);
    const live = await store.runs.get({ namespace, name });
    const run = live
      ? { phase: live.status.phase, labels: live.metadata.labels }
      : (await history.list({ namespaces: [namespace], name, limit: 1 })).runs[0];
    return run && { phase: run.phase, isOwn: run.labels?.[LABEL.backfill] === id };
  }
}
