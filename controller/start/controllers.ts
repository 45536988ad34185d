import type { LoopOptions } from '../loop/loop';
import { countingFailures } from '../metrics/counted-store';
import type { Runner } from '../runner/runner';
import { keepingHistoryFiles } from '../store/history/keeping-runner';
import type { Store, Unsubscribe } from '../store/store';
import type { Health } from '../web/gate';
import { WorkflowController } from '../workflows/controller';
import type { Insight } from '../workflows/insight';
import type { Setup } from './backend';
import { Pulse } from './pulse';
import type { Records } from './records';
import { SideLoops } from './side-loops';

/** Every loop that acts on the store. Only one process may run them at a time. */
export interface Controllers {
  readonly insight: Insight;
  readonly health: Health;
  start(): Promise<void>;
  stop(): Promise<void>;
}

export function createControllers(setup: Setup, ownStore: Store, runner: Runner, records: Records): Controllers {
  const { mode, config, clock, log } = setup;
  const { catalog, metrics } = records;
  const store = countingFailures(ownStore, (error) => metrics.recordWriteError(error));
  const pulse = new Pulse(clock);
  const workflows = new WorkflowController({
    store,
    runner: keepingHistoryFiles(runner, catalog),
    clock,
    log,
    settings: {
      mode,
      workflowDefaults: config.workflowDefaults,
      templateReferencing: config.workflowRestrictions?.templateReferencing,
      parallelism: config.parallelism,
      namespaceParallelism: config.namespaceParallelism,
    },
    onPass(record) {
      pulse.record(record);
      metrics.recordPass(record);
    },
  });
  const watches: Unsubscribe[] = [];
  const options: LoopOptions = { clock, log, onPass: (record) => metrics.recordPass(record) };
  const sideLoops = new SideLoops(setup, { store, runner, catalog }, options);
  return {
    insight: workflows.insight,
    health: pulse,
    async start() {
      watches.push(await metrics.lead(() => ({ ...workflows.depths, ...sideLoops.depths })));
      watches.push(
        store.runs.watch(({ type, run }) => type === 'created' && !run.status.finishedMs && pulse.expectPass()),
      );
      await workflows.start();
      await sideLoops.start();
    },
    async stop() {
      await Promise.all([workflows.stop(), sideLoops.stop()]);
      for (const unwatch of watches.splice(0)) unwatch();
    },
  };
}
