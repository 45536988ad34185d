import type { Clock } from '@/controller/base/clock';
import { terminate } from '@/controller/engine/actions';
import { Loop, type LoopOptions, type Reconciled, type Reconciler } from '@/controller/loop/loop';
import { type RunningLoop, runLoop } from '@/controller/loop/running';
import type { History } from '@/controller/ports/history';
import { everyRun } from '@/controller/ports/paging';
import type { RunEvent, Store } from '@/controller/ports/store';
import { type Ledger, ledgerOf } from '@/lib/cron/ledger';
import { slotRunName, workflowForSlot } from '@/lib/cron/workflow';
import { hasCode } from '@/lib/model/errors';
import { sameData } from '@/lib/model/json';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import { keyText, type ObjectKey, parseKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { RunFilter } from '@/lib/model/run-query';
import { isLabelValue } from '@/lib/model/selectors';
import { changeRun } from '../change-run';
import { deleteEnded } from '../delete-runs';
import { type Child, overHistoryLimit } from './children';
import { type CronDecision, type CronFacts, decideCron, GRACE_MS, settleClaim } from './decide';
import type { Cron } from './record';

export interface CronParts {
  readonly store: Store;
  readonly history: Pick<History, 'list'>;
  readonly validation?: CronFacts['validation'];
  readonly machineZone?: string;
  /** It takes over from another controller, so the slots that fell between the two count as watched. */
  readonly takesOver?: boolean;
}

export async function startCron(parts: CronParts, options: LoopOptions): Promise<RunningLoop> {
  const { objects, runs } = parts.store;
  const loop = new Loop(new CronReconciler(parts, options.clock), options);
  const unwatchCrons = await objects.watch(CRON_WORKFLOW, ({ object }) => loop.enqueue(keyText(object.metadata)));
  const unwatchRuns = runs.watch((event) => {
    const parent = parentToEnqueue(event);
    if (parent) loop.enqueue(keyText(parent));
  });
  return runLoop(loop, unwatchCrons, unwatchRuns);
}

/** A CronWorkflow cares when its run appears, ends, is retried or goes, and not for each step. */
function parentToEnqueue(event: RunEvent): ObjectKey | undefined {
  const { metadata, status } = event.run;
  const name = metadata.labels?.[LABEL.cronWorkflow];
  const isStep = event.type === 'changed' && !hasEnded(status.phase) && event.changedIds.length > 0;
  return name && (!isStep || event.removedIds.length > 0) ? { namespace: metadata.namespace, name } : undefined;
}

class CronReconciler implements Reconciler {
  readonly name = 'cron';
  private readonly watchingSinceMs: number;
  private readonly ledgers = new Map<string, { readonly uid: string; readonly ledger?: Ledger }>();

  constructor(
    private readonly parts: CronParts,
    private readonly clock: Clock,
  ) {
    this.watchingSinceMs = clock.now() - (parts.takesOver ? GRACE_MS : 0);
  }

  async keys(): Promise<string[]> {
    return (await this.parts.store.objects.list(CRON_WORKFLOW)).map(({ metadata }) => keyText(metadata));
  }

  async reconcile(key: string): Promise<Reconciled> {
    const { store, validation, machineZone = new Intl.DateTimeFormat().resolvedOptions().timeZone } = this.parts;
    const stored = await store.objects.get(CRON_WORKFLOW, parseKey(key));
    if (!stored || stored.metadata.deletionTimestamp) {
      this.ledgers.delete(key);
      return { worked: false };
    }
    const last = this.ledgers.get(key);
    const children = await this.childrenOf(stored);
    const decision = decideCron(stored, {
      children,
      machineZone,
      validation,
      cachedLedger: last?.uid === stored.metadata.uid ? last.ledger : undefined,
      watchingSinceMs: this.watchingSinceMs,
      nowMs: this.clock.now(),
    });
    let cron = await this.save(stored, decision.cron);
    const { claimedMs } = decision.ledger;
    if (claimedMs !== undefined) cron = await this.save(cron, await this.startSlot({ ...decision, cron }, claimedMs));
    for (const child of overHistoryLimit(cron, children)) await deleteEnded(store.runs, child);
    return { worked: cron !== stored, wakeAtMs: decision.wakeAtMs };
  }

  private async save(before: Cron, after: Cron): Promise<Cron> {
    const saved = sameData(before, after) ? before : await this.parts.store.objects.update(CRON_WORKFLOW, after);
    this.ledgers.set(keyText(saved.metadata), { uid: saved.metadata.uid, ledger: ledgerOf(saved) });
    return saved;
  }

  private async childrenOf({ metadata, status }: Cron): Promise<Child[]> {
    const filter = { namespaces: [metadata.namespace], labelSelector: `${LABEL.cronWorkflow}=${metadata.name}` };
    const children: Child[] = [];
    // A longer name cannot be a label's value, so such a CronWorkflow has no runs.
    if (isLabelValue(metadata.name))
      for await (const run of everyRun(this.parts.store.runs, filter)) children.push(run);
    for (const { uid } of status?.active ?? []) {
      if (uid && !children.some((child) => child.uid === uid))
        children.push(...(await this.inHistory({ uids: [uid] })));
    }
    return children;
  }

  private async startSlot(decision: CronDecision, slotMs: number): Promise<Cron> {
    const { cron } = decision;
    const { runs } = this.parts.store;
    const key = { namespace: cron.metadata.namespace, name: slotRunName(cron, slotMs) };
    const [earlier] = await this.inHistory({ namespaces: [key.namespace], name: key.name });
    const existing = (await runs.get(key))?.metadata ?? earlier;
    if (existing) return settleClaim(decision, { run: existing });
    if (cron.spec.concurrencyPolicy === 'Replace') await this.terminateActive(cron);
    try {
      return settleClaim(decision, { run: (await runs.create(workflowForSlot(cron, slotMs))).metadata });
    } catch (error) {
      if (!hasCode(error, 'Invalid', 'Forbidden', 'TooLarge')) throw error;
      return settleClaim(decision, { refusal: error.message });
    }
  }

  private async terminateActive({ metadata: { namespace }, status }: Cron): Promise<void> {
    const { runs } = this.parts.store;
    for (const { name } of status?.active ?? []) {
      const run = await runs.get({ namespace, name });
      if (run && !hasEnded(run.status.phase)) await changeRun(runs, run.metadata, terminate, this.clock);
    }
  }

  /** A TTL may delete a run before we have seen it end. Schedules go on during an outage of the history's database. */
  private async inHistory(filter: RunFilter): Promise<Child[]> {
    const page = await this.parts.history.list({ ...filter, limit: 1 }).catch(() => undefined);
    return (page?.runs ?? []).map((run) => ({ ...run, historical: true }));
  }
}
