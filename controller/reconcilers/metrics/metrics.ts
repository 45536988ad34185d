import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import type { PassRecord } from '@/controller/loop/loop';
import type { AttentionStore } from '@/controller/ports/attention';
import type { RunStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { eachOf } from '@/lib/base/work';
import { isHeadwayError } from '@/lib/model/errors';
import { FINAL_PHASES } from '@/lib/model/phases';
import type { Wait } from '@/lib/model/waits';
import { attentionMetrics } from './attention-metrics';
import { Stalls } from './stalls';
import { WorkflowMetrics } from './workflow-metrics';

const PASS_BUCKETS_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10];
const WAIT_KINDS: readonly Wait['kind'][] = ['step', 'timer', 'lock', 'slot', 'person', 'controller', 'write'];

interface Description {
  name: string;
  help: string;
  labelNames: string[];
  registers: Registry[];
}

type Depths = () => Readonly<Record<string, number>>;

/** What `/metrics` serves. Metrics that Argo also has use Argo's names, so that existing dashboards work. */
export class MetricsRegistry {
  readonly registry = new Registry();
  private readonly passSeconds = new Histogram({
    ...this.about('headway_pass_duration_seconds', 'How long passes take.', 'loop'),
    buckets: PASS_BUCKETS_SECONDS,
  });
  private readonly passFailures = new Counter(
    this.about('headway_pass_failures_total', 'Passes that failed and were tried again.', 'loop'),
  );
  private readonly sweepFinds = new Counter(
    this.about(
      'headway_sweep_found_total',
      'Work that the safety sweep found and no event announced. It should stay at 0.',
      'loop',
    ),
  );
  private readonly writeErrors = new Counter(
    this.about(
      'headway_write_errors_total',
      "The controller's writes that the store did not take. A few conflicts are normal.",
      'code',
    ),
  );
  private readonly phasesEntered = new Counter(
    this.about('argo_workflows_total_count', 'Workflows that have entered each phase.', 'phase', 'namespace'),
  );
  private readonly depth = new Gauge(this.about('headway_queue_depth', 'Objects that wait for a pass.', 'loop'));
  private readonly waits = new Gauge(
    this.about('headway_waits', 'What open workflows and their nodes wait for.', 'kind'),
  );
  private readonly phases = new Gauge(this.about('argo_workflows_gauge', 'Workflows that are in each phase.', 'phase'));
  private readonly oldest = new Gauge(
    this.about('headway_oldest_open_run_seconds', 'For how long the oldest open run has been under way.'),
  );
  private readonly leader = new Gauge(this.about('argo_workflows_is_leader', '1 if this replica runs the workflows.'));
  private readonly memory = new Gauge(this.about('process_resident_memory_bytes', 'Resident memory.'));
  private readonly stall = new Gauge(
    this.about('headway_event_loop_stall_seconds', 'The longest recent time for which the process answered nothing.'),
  );
  private readonly stalls: Stalls;
  private readonly workflowMetrics: WorkflowMetrics;
  private readonly failingRuns = new Set<string>();
  /** Set while this replica leads. */
  private depths?: Depths;

  constructor(
    private readonly runs: RunStore,
    private readonly attention: AttentionStore,
    private readonly clock: Clock,
    log: Log,
  ) {
    this.stalls = new Stalls(clock);
    this.workflowMetrics = new WorkflowMetrics(runs, clock, log, ({ status, metadata: { namespace } }) => {
      this.phasesEntered.inc({ phase: status.phase, namespace });
      // Prometheus sees no increase in a series that begins at 1, and would miss a namespace's first failure.
      for (const phase of FINAL_PHASES) this.phasesEntered.inc({ phase, namespace }, 0);
    });
    // A series that is missing until its first event cannot be alerted on.
    for (const counter of [this.passFailures, this.sweepFinds]) counter.inc({ loop: 'workflows' }, 0);
    this.writeErrors.inc({ code: 'Unavailable' }, 0);
  }

  /** For as long as this replica runs the controllers. */
  async lead(depths: Depths): Promise<Unsubscribe> {
    const unwatch = await this.workflowMetrics.watch();
    this.depths = depths;
    return () => {
      unwatch();
      this.depths = undefined;
      this.failingRuns.clear();
    };
  }

  recordPass({ loop, key, durationMs, retryState, foundBySweep }: PassRecord): void {
    this.passSeconds.observe({ loop }, Math.max(0, durationMs) / 1000);
    if (retryState) this.passFailures.inc({ loop });
    if (foundBySweep) this.sweepFinds.inc({ loop });
    if (loop !== 'workflows') return;
    if (retryState) this.failingRuns.add(key);
    else this.failingRuns.delete(key);
  }

  recordWriteError(error: unknown): void {
    this.writeErrors.inc({ code: isHeadwayError(error) ? error.code : 'Internal' });
  }

  /** In Prometheus' text format. */
  async text(): Promise<string> {
    for (const [phase, count] of Object.entries(await this.runs.count({}))) this.phases.set({ phase }, count);
    const { waits, oldestMs } = await this.surveyOpenRuns();
    this.oldest.set(Math.max(0, this.clock.now() - oldestMs) / 1000);
    for (const kind of WAIT_KINDS) this.waits.set({ kind }, waits.get(kind) ?? 0);
    this.depth.reset();
    for (const [loop, depth] of Object.entries(this.depths?.() ?? {})) this.depth.set({ loop }, depth);
    this.leader.set(Number(this.depths !== undefined));
    this.stall.set(this.stalls.longestMs() / 1000);
    this.memory.set(process.memoryUsage.rss());
    return `${await this.registry.metrics()}\n${await attentionMetrics(this.attention)}\n${this.workflowMetrics.text()}`;
  }

  private async surveyOpenRuns(): Promise<{ waits: Map<Wait['kind'], number>; oldestMs: number }> {
    let oldestMs = Number.POSITIVE_INFINITY;
    const counts = new Map<Wait['kind'], number>([['write', this.failingRuns.size]]);
    const count = (waits: readonly Wait[] = []): void => {
      for (const { kind } of waits) counts.set(kind, (counts.get(kind) ?? 0) + 1);
    };
    for (const key of await this.runs.openKeys()) {
      const run = await this.runs.get(key).catch(() => undefined);
      if (!run) continue;
      oldestMs = Math.min(oldestMs, run.status.startedMs ?? Date.parse(run.metadata.creationTimestamp));
      count(run.status.waits);
      await inSlices(
        eachOf(run.nodes.group('open'), (id) => count(run.nodes.get(id)?.waits)),
        this.clock,
      );
    }
    return { waits: counts, oldestMs };
  }

  private about(name: string, help: string, ...labelNames: string[]): Description {
    return { name, help, labelNames, registers: [this.registry] };
  }
}
