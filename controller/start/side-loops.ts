import type { AllRuns } from '@/controller/ports/all-runs';
import type { RunFiles, Runner } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import { startExpiry } from '@/controller/reconcilers/retention/expiry';
import { objectRules, startLimits } from '@/controller/reconcilers/retention/limits';
import { Loop, type LoopOptions, type Reconciled } from '../loop/loop';
import type { RunningLoop } from '../loop/running';
import type { Setup } from './backend';

interface LoopParts {
  readonly store: Store;
  readonly runner: Runner;
  readonly allRuns: AllRuns;
  readonly files?: RunFiles;
}

export type StartLoop = () => Promise<RunningLoop>;

/** The loops that act on objects, beside the workflow controller. */
export function actingLoops(
  { mode, config, baseUrl }: Setup,
  parts: LoopParts,
  options: LoopOptions,
): Map<string, StartLoop> {
  const { store, runner, allRuns, files } = parts;
  const validation = { mode, defaults: config.workflowDefaults };
  const cronParts = { store, history: allRuns.history, validation, takesOver: mode === 'cluster' };
  const starts = new Map<string, StartLoop>([
    ['cron', async () => (await import('@/controller/reconcilers/cron/controller')).startCron(cronParts, options)],
    ['ttl', () => startExpiry(store.runs, options)],
    ['retention', () => startLimits('retention', objectRules(store.runs, allRuns, config), store.runs, options)],
  ]);
  const startBackfills: StartLoop = async () =>
    (await import('@/controller/reconcilers/backfill/controller')).startBackfills(
      { store, history: allRuns.history },
      options,
    );
  // Only a server is asked for backfills.
  if (baseUrl !== undefined) starts.set('backfill', startBackfills);
  // Its protobuf bindings are large, so they are loaded only where Flyte is in use.
  const startFlyte: StartLoop = async () =>
    (await import('@/controller/reconcilers/flyte/controller')).startFlyte(store.objects, runner, {
      ...options,
      files,
      maxAgeMs: config.retention?.maxAge,
    });
  return config.flyte?.enabled ? starts.set('flyte', startFlyte) : starts;
}

/**
 * Runs several loops. One that cannot start, as when its CRD is missing, blocks no other.
 */
export class SideLoops {
  private readonly running = new Map<string, RunningLoop>();
  /** Its keys are the loops' names, so that a start that fails is logged, counted and tried again like any pass. */
  private readonly starter: Loop;

  constructor(starts: ReadonlyMap<string, StartLoop>, options: LoopOptions) {
    const reconcile = async (name: string): Promise<Reconciled> => {
      const started = await starts.get(name)?.();
      if (started) this.running.set(name, started);
      return { worked: true };
    };
    this.starter = new Loop(
      { name: 'start', keys: async () => [...starts.keys()], reconcile },
      { ...options, sweepMs: 0 },
    );
  }

  get depths(): Record<string, number> {
    return Object.fromEntries([...this.running].map(([name, { loop }]) => [name, loop.depth]));
  }

  start(): Promise<void> {
    return this.starter.start();
  }

  async stop(): Promise<void> {
    await this.starter.stop();
    await Promise.all([...this.running.values()].map((loop) => loop.stop()));
  }
}
