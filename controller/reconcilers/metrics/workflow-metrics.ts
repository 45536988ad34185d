import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import type { RunEvent, RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { explained, quoted } from '@/lib/language/errors';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { patchHead, type Run, type RunPatch } from '@/lib/model/run';
import type { Metric } from '@/lib/model/template';
import { changeRun } from '../change-run';
import { metricsOf, sampleOf } from './samples';
import { SeriesTable } from './series';

const METRICS_ERROR = 'MetricsError';

const mentions = new WeakMap<object, boolean>();

/** Spares a large run without metrics a look at each of its nodes. */
function mayHaveMetrics({ spec, frozen }: Run): boolean {
  return [spec, frozen].some((part) => getOrInsert(mentions, part, () => JSON.stringify(part).includes('"metrics"')));
}

function hasMetricsError({ status }: Run): boolean {
  return status.conditions?.some(({ type }) => type === METRICS_ERROR) ?? false;
}

function withMetricsError(run: Run, message: string): RunPatch {
  const conditions = [...(run.status.conditions ?? []), { type: METRICS_ERROR, status: 'True' as const, message }];
  return patchHead(run, { status: { ...run.status, conditions } });
}

/** Workflows' own `metrics`, taken from stored changes, so that a pass that is repeated measures nothing twice. */
export class WorkflowMetrics {
  private readonly table = new SeriesTable();
  /** Each open run as it last was, to tell what has just ended. */
  private readonly open = new Map<string, Run>();
  private readonly reporting = new Set<string>();

  constructor(
    private readonly runs: RunStore,
    private readonly clock: Clock,
    private readonly log: Log,
    private readonly onPhase: (run: Run) => void,
  ) {}

  /** To be called before the workflow controller starts. */
  async watch(): Promise<Unsubscribe> {
    const unsubscribe = this.runs.watch((event) => this.handleEvent(event));
    for (const key of await this.runs.openKeys()) {
      const run = await this.runs.get(key).catch(() => undefined);
      if (run && !hasEnded(run.status.phase) && !this.open.has(run.metadata.uid)) this.open.set(run.metadata.uid, run);
    }
    return () => {
      unsubscribe();
      this.open.clear();
    };
  }

  text(): string {
    for (const run of this.open.values()) {
      if (run.status.startedMs === undefined || !mayHaveMetrics(run)) continue;
      for (const node of [undefined, ...run.nodes.pick(run.nodes.group('open'))]) {
        this.measure(run, node, (metric) => metric.gauge?.realtime === true);
      }
    }
    return this.table.text();
  }

  private handleEvent(event: RunEvent): void {
    const { run } = event;
    const { uid } = run.metadata;
    const before = this.open.get(uid);
    const ended = hasEnded(run.status.phase);
    if (ended || event.type === 'deleted') this.open.delete(uid);
    else this.open.set(uid, run);
    if (before ? before.status.phase !== run.status.phase : !ended && event.type !== 'deleted') this.onPhase(run);
    if (!before || event.type !== 'changed' || !mayHaveMetrics(run)) return;
    for (const node of run.nodes.pick(event.changedIds)) {
      const earlier = before.nodes.get(node.id);
      const hadEnded = earlier?.epoch === node.epoch && hasEnded(earlier.phase);
      if (hasEnded(node.phase) && !hadEnded) this.measure(run, node);
    }
    if (ended) this.measure(run, undefined);
  }

  private measure(run: Run, node: RunNode | undefined, wanted: (metric: Metric) => boolean = () => true): void {
    for (const metric of metricsOf(run, node).filter(wanted)) {
      try {
        const sample = sampleOf(metric, run, node, this.clock.now());
        if (!sample) continue;
        explained(
          () => `metric ${quoted(sample.name)}`,
          () => this.table.record(sample),
        );
      } catch (error) {
        void this.report(run, messageOf(error));
      }
    }
  }

  /** An invalid metric does not fail its run. The first error becomes a condition. */
  private async report(run: Run, message: string): Promise<void> {
    const { namespace, name, uid } = run.metadata;
    if (hasMetricsError(run) || this.reporting.has(uid)) return;
    this.reporting.add(uid);
    this.log.warn({ namespace, name, error: message }, "a workflow's metric could not be recorded");
    const note = (now: Run): RunPatch =>
      now.metadata.uid === uid && !hasMetricsError(now) ? withMetricsError(now, message) : patchHead(now, {});
    await changeRun(this.runs, run.metadata, note, this.clock).catch((error) =>
      this.log.warn({ namespace, name, error: messageOf(error) }, 'the MetricsError condition could not be written'),
    );
    this.reporting.delete(uid);
  }
}
