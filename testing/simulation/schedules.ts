// CronWorkflows in a simulation: what is drawn, what users do with them, and what must hold.
import { ledgerOf } from '@/lib/cron/ledger';
import { scheduleOf } from '@/lib/cron/schedule';
import { slotsBetween } from '@/lib/cron/slots';
import { slotRunName } from '@/lib/cron/workflow';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { CronWorkflowSpec } from '@/lib/model/manifest';
import { hasEnded, type RunPhase } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { MemoryStore } from './memory-store';
import { Random } from './random';
import type { Breach } from './rules';

const KEY = { namespace: 'default', name: 'cron' };
const WORKFLOW = {
  entrypoint: 'main',
  templates: [{ name: 'main', container: { image: 'busybox', command: ['true'] } }],
};

export type SchedulePlan = Pick<
  CronWorkflowSpec,
  'concurrencyPolicy' | 'startingDeadlineSeconds' | 'successfulJobsHistoryLimit' | 'failedJobsHistoryLimit'
>;

export function randomSchedule(seed: number): SchedulePlan | undefined {
  const random = new Random(seed, 'schedule');
  return random.maybe(0.3, () => ({
    concurrencyPolicy: random.pick(['Allow', 'Forbid', 'Replace']),
    startingDeadlineSeconds: random.maybe(0.5, () => random.between(1, 10)),
    successfulJobsHistoryLimit: random.between(0, 1),
    failedJobsHistoryLimit: random.between(0, 1),
  }));
}

export class Schedule {
  /** Every run that it has ever had, with its latest phase. */
  private readonly phases = new Map<string, RunPhase>();

  constructor(
    private readonly plan: SchedulePlan,
    private readonly store: MemoryStore,
  ) {}

  async create(): Promise<void> {
    const spec = { ...this.plan, schedules: ['@every 3s'], workflowSpec: WORKFLOW };
    await this.store.objects.create(CRON_WORKFLOW, { metadata: KEY, spec });
  }

  /** So that the simulation becomes idle. */
  async suspend(): Promise<void> {
    const cron = await this.store.objects.get(CRON_WORKFLOW, KEY);
    if (cron) await this.store.objects.update(CRON_WORKFLOW, { ...cron, spec: { ...cron.spec, suspend: true } });
  }

  /** To be told of every write to a run. */
  breachesOfWrite(before: Run | undefined, { metadata: { name, labels }, status }: Run): Breach[] {
    if (labels?.[LABEL.cronWorkflow] !== KEY.name) return [];
    const hasRun = this.phases.has(name);
    const isAnotherOpen = [...this.phases.values()].some((phase) => !hasEnded(phase));
    this.phases.set(name, status.phase);
    if (before) return [];
    if (hasRun) return [{ rule: 'a-slot-runs-once', detail: name }];
    return isAnotherOpen && this.plan.concurrencyPolicy === 'Forbid' ? [{ rule: 'forbid-forbids', detail: name }] : [];
  }

  async breachesWhenIdle(): Promise<Breach[]> {
    const cron = await this.store.objects.get(CRON_WORKFLOW, KEY);
    const ledger = cron && ledgerOf(cron);
    if (!cron || !ledger) return [{ rule: 'every-slot-is-accounted-for', detail: 'there is no ledger' }];
    const schedule = scheduleOf(cron);
    const lost = slotsBetween(schedule, schedule.anchorMs, ledger.throughMs, Number.POSITIVE_INFINITY)
      .filter((slotMs) => !ledger.passed.some(({ firstMs, lastMs }) => firstMs <= slotMs && slotMs <= lastMs))
      .map((slotMs) => slotRunName(cron, slotMs))
      .filter((name) => !this.phases.has(name));
    const successes = [...this.phases.values()].filter((phase) => phase === 'Succeeded').length;
    const isCounted = cron.status?.succeeded === successes && cron.status.active?.length === 0;
    return [
      ...lost.map((detail): Breach => ({ rule: 'every-slot-is-accounted-for', detail })),
      ...(isCounted
        ? []
        : [{ rule: 'a-run-is-counted-once', detail: `${successes}: ${JSON.stringify(cron.status)}` } as const]),
    ];
  }
}
