import type { Health } from '@/controller/api/http/middleware';
import type { RepositoryChoice } from '@/controller/ports/artifact-store';
import type { Insight } from '@/controller/ports/insight';
import type { LogSource } from '@/controller/ports/logs';
import type { Runner } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import { countingFailures } from '@/controller/reconcilers/metrics/counted-store';
import { WorkflowController } from '@/controller/reconcilers/workflow/controller';
import { engineSettings } from '@/controller/reconcilers/workflow/settings';
import type { Unsubscribe } from '@/lib/base/emitter';
import type { LoopOptions } from '../loop/loop';
import { attentionLoops } from './attention';
import type { Setup } from './backend';
import { LoopHealth } from './loop-health';
import type { Records } from './records';
import { actingLoops, SideLoops } from './side-loops';

/** Every loop that acts on the store. Only one process may run them at a time. */
export interface Controllers {
  readonly insight: Insight;
  readonly health: Health;
  start(): Promise<void>;
  stop(): Promise<void>;
}

export function createControllers(
  setup: Setup,
  ownStore: Store,
  runner: Runner,
  records: Records,
  { logs, artifacts: repositories }: { readonly logs: LogSource; readonly artifacts: RepositoryChoice },
): Controllers {
  const { mode, config, clock, log, crashGuard } = setup;
  const { allRuns, files, metrics, lockDatabase } = records;
  const store = countingFailures(ownStore, (error) => metrics.recordWriteError(error));
  const health = new LoopHealth(clock);
  const workflows = new WorkflowController({
    crashGuard,
    store,
    runner,
    allRuns,
    repositories,
    isDraining: setup.drain,
    clock,
    log,
    lockDatabase,
    settings: { ...engineSettings({ mode, config }), lacksLockDatabase: !lockDatabase },
    onPass(record) {
      health.record(record);
      metrics.recordPass(record);
    },
  });
  const watches: Unsubscribe[] = [];
  const options: LoopOptions = { clock, log, onPass: (record) => metrics.recordPass(record) };
  const acting = actingLoops(setup, { store, runner, allRuns, files }, options);
  const watching = attentionLoops(setup, { store, logs, insight: workflows.insight }, records, options);
  const sideLoops = new SideLoops(new Map([...acting, ...watching]), options);
  return {
    insight: workflows.insight,
    health,
    async start() {
      crashGuard?.open();
      watches.push(await metrics.lead(() => ({ ...workflows.depths, ...sideLoops.depths })));
      watches.push(
        store.runs.watch(({ type, run }) => type === 'created' && !run.status.finishedMs && health.expectPass()),
      );
      await workflows.start();
      await sideLoops.start();
    },
    async stop() {
      await Promise.all([workflows.stop(), sideLoops.stop()]);
      for (const unwatch of watches.splice(0)) unwatch();
      await crashGuard?.close();
    },
  };
}
